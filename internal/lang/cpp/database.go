package cpp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/pathname"
)

const (
	databaseName = "compile_commands.json"
	// flagsName holds, one a line, the flags of all files under its folder.
	flagsName = "compile_flags.txt"
)

// command is an entry of a compilation database.
type command struct {
	Directory string   `json:"directory"`
	File      string   `json:"file"`
	Arguments []string `json:"arguments"`
	Command   string   `json:"command,omitempty"`
}

// database is how each file is compiled.
type database struct {
	root string
	// commands are by path from the root. Their arguments name no input or output.
	commands map[string]command
	// files are the databases that were read, and folders those in which one may appear.
	files, folders []string
	trouble        string
}

// readDatabase merges the databases of a tree, ignored ones too. For a file that
// several commands compile, the first counts.
func readDatabase(tree lang.Tree) *database {
	db := &database{root: tree.Root(), commands: map[string]command{}}
	bases := []string{"."}
	for _, file := range tree.Files() {
		switch name := path.Base(file); {
		case name == databaseName, strings.Count(file, "/") == 1 && (name == "CMakeLists.txt" || name == "meson.build"):
			bases = append(bases, path.Dir(file))
		}
	}
	for _, base := range bases {
		db.search(filepath.Join(db.root, base), 2)
	}
	db.addFlags(tree)
	db.addHeaders(tree)
	return db
}

// search reads the databases in a folder, and in the build folders under it.
func (db *database) search(dir string, depth int) {
	if slices.Contains(db.folders, dir) {
		return
	}
	db.folders = append(db.folders, dir)
	db.read(filepath.Join(dir, databaseName))
	entries, _ := os.ReadDir(dir) // what cannot be listed holds no database
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		isBuild := strings.Contains(name, "build") || slices.Contains([]string{"out", "debug", "release"}, name)
		if entry.IsDir() && depth > 0 && (isBuild || depth == 1 && !slices.Contains(db.files, filepath.Join(dir, databaseName))) {
			db.search(filepath.Join(dir, entry.Name()), depth-1)
		}
	}
}

func (db *database) read(file string) {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return
	}
	db.files = append(db.files, file)
	var commands []command
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(config.DecodeText(data), &commands)
	}
	if err != nil {
		db.trouble = fmt.Sprintf("%s cannot be read (%v); have the build write it again", db.relative(file), err)
		return
	}
	for _, c := range commands {
		c.Directory = pathname.From(filepath.Dir(config.Canonical(file)), c.Directory)
		if len(c.Arguments) == 0 {
			c.Arguments, _ = shellquote.Split(c.Command) // a file with no arguments counts as unlisted
		}
		source := pathname.From(c.Directory, c.File)
		if rel := db.relative(source); len(c.Arguments) > 0 && db.commands[rel].Arguments == nil {
			db.commands[rel] = command{Directory: c.Directory, Arguments: flagsOf(c, source)}
		}
	}
}

func (db *database) relative(file string) string {
	if !strings.HasPrefix(file, db.root+"/") {
		file = config.Canonical(file)
	}
	return strings.TrimPrefix(file, db.root+"/")
}

// flagsOf returns a command without its input and outputs.
func flagsOf(c command, source string) []string {
	flags := []string{c.Arguments[0]}
	for i := 1; i < len(c.Arguments); i++ {
		switch arg := c.Arguments[i]; {
		case arg == "-o" || arg == "-MF" || arg == "-MT" || arg == "-MQ":
			i++
		case arg != "--" && pathname.From(c.Directory, arg) != source:
			flags = append(flags, arg)
		}
	}
	return flags
}

// addFlags gives the files that have no command those of the nearest file of flags.
func (db *database) addFlags(tree lang.Tree) {
	lists := slices.DeleteFunc(slices.Clone(tree.Files()), func(file string) bool { return path.Base(file) != flagsName })
	slices.SortStableFunc(lists, func(a, b string) int { return len(b) - len(a) })
	for _, list := range lists {
		data, err := tree.Read(list)
		if err != nil {
			db.trouble = fmt.Sprintf("%s cannot be read (%v); mend that", list, err)
			continue
		}
		c := command{Directory: filepath.Join(db.root, path.Dir(list)), Arguments: []string{"clang"}}
		for line := range strings.Lines(string(config.DecodeText(data))) {
			if flag := strings.TrimSpace(line); flag != "" {
				c.Arguments = append(c.Arguments, flag)
			}
		}
		under := func(file string) bool { return strings.HasPrefix(file, strings.TrimSuffix(list, flagsName)) }
		hasUnits := slices.ContainsFunc(tree.Files(), func(file string) bool { return under(file) && isUnit(file) })
		for _, file := range tree.Files() {
			if under(file) && db.commands[file].Arguments == nil && (isUnit(file) || !hasUnits && isHeader(file)) {
				db.commands[file] = c
			}
		}
	}
}

// addHeaders gives each header the command of the unit with its stem, or else
// of the nearest one. clangd would choose by what it had opened before.
func (db *database) addHeaders(tree lang.Tree) {
	// byKey holds the first unit for each stem and each folder around it, C++ before C.
	byKey := map[string]string{}
	for _, file := range tree.Files() {
		if db.commands[file].Arguments == nil || !isUnit(file) {
			continue
		}
		for _, key := range keysOf(file) {
			if byKey[key] == "" || isC(byKey[key]) && !isC(file) {
				byKey[key] = file
			}
		}
	}
	for _, file := range tree.Files() {
		if !isHeader(file) || db.commands[file].Arguments != nil {
			continue
		}
		unit := ""
		for _, key := range keysOf(file) {
			unit = cmp.Or(unit, byKey[key])
		}
		if unit == "" {
			continue
		}
		c, dialect := db.commands[unit], "-xc++-header"
		if isC(unit) && (path.Ext(file) == ".h" || isFragment(file)) {
			dialect = "-xc-header"
		} else if isC(unit) {
			c.Arguments = slices.DeleteFunc(slices.Clone(c.Arguments), func(arg string) bool { return strings.HasPrefix(arg, "-std=") })
		}
		c.Arguments = append(slices.Clip(c.Arguments), dialect)
		db.commands[file] = c
	}
}

// keysOf returns what a header and a unit can have in common, closest first.
func keysOf(file string) []string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	keys := []string{"file " + stem, "stem " + path.Base(stem)}
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		keys = append(keys, dir)
	}
	return append(keys, ".")
}

func isC(file string) bool { return path.Ext(file) == ".c" }

// write stores the commands in a folder, as clangd reads them.
func (db *database) write(dir string) error {
	commands := make([]command, 0, len(db.commands))
	for file, c := range db.commands {
		c.File = pathname.From(db.root, file)
		c.Arguments = append(slices.Clip(c.Arguments), c.File)
		commands = append(commands, c)
	}
	data, err := json.Marshal(commands)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, databaseName), data, 0o600)
}
