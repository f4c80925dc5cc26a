package agents

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/userfile"
)

const serverName = "sextant"

// An entry is a server as any of the files describes it.
type entry map[string]any

// words returns the program and its arguments. It is empty for a remote server.
func (e entry) words() []string {
	var words []string
	for _, part := range []any{e["command"], e["args"]} {
		list, isList := part.([]any)
		if !isList {
			list = []any{part}
		}
		for _, word := range list {
			if word, ok := word.(string); ok {
				words = append(words, word)
			}
		}
	}
	return words
}

// launcher returns the words before args, or nil if the entry doesn't end in them.
func (e entry) launcher(args []string) []string {
	words := e.words()
	if n := len(words) - len(args); n > 0 && slices.Equal(words[n:], args) {
		return words[:n]
	}
	return nil
}

// A serverList is a serverFile on this machine.
type serverList struct {
	serverFile
	path     string
	args     []string
	launcher []string
	names    []string // for Sextant's entry, by preference
}

var notNamePart = regexp.MustCompile(`[^A-Za-z0-9]+`)

func (p *planner) serverList(file serverFile) serverList {
	i := slices.IndexFunc(file.paths, func(path string) bool { return exists(p.locate(path)) })
	list := serverList{file, file.paths[max(i, 0)], file.args, p.launcher, []string{serverName}}
	if isGlobal(list.path) {
		// Such an agent starts in no particular folder, with hardly a PATH, and has one entry for each project.
		list.args = slices.Concat([]string{"-C", p.Root}, file.args)
		list.launcher = p.absoluteLauncher()
		named := serverName + "-" + strings.Trim(notNamePart.ReplaceAllString(filepath.Base(p.Root), "-"), "-")
		sum := sha256.Sum256([]byte(p.Root))
		list.names = append(list.names, named, fmt.Sprintf("%s-%x", named, sum[:3]))
	}
	return list
}

func (l serverList) isTOML() bool { return strings.HasSuffix(l.path, ".toml") }

// find returns where Sextant's entry is or belongs in text, and the entry if it is there.
func (l serverList) find(text string) (where []string, found entry, err error) {
	var servers map[string]entry
	for _, where = range l.keys {
		if servers, err = l.servers(text, where); err != nil {
			return nil, nil, err
		} else if servers != nil {
			break
		}
	}
	where = slices.Clip(where)
	if !isGlobal(l.path) {
		return append(where, serverName), servers[serverName], nil
	}
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if strings.HasPrefix(name, serverName) && servers[name].launcher(l.args) != nil {
			return append(where, name), servers[name], nil
		}
	}
	free := slices.IndexFunc(l.names, func(name string) bool { return servers[name] == nil })
	if free < 0 {
		return nil, nil, fmt.Errorf("the names %s are all taken", strings.Join(l.names, ", "))
	}
	return append(where, l.names[free]), nil, nil
}

// servers returns the entries under key, or nil if there is no such key.
func (l serverList) servers(text string, key []string) (map[string]entry, error) {
	var value any
	var err error
	if l.isTOML() {
		value, err = userfile.GetTOML(text, key)
	} else {
		_, err = userfile.GetJSON(text, key, &value)
	}
	table, isTable := value.(map[string]any)
	if !isTable {
		return nil, err
	}
	servers := map[string]entry{}
	for name, value := range table {
		servers[name], _ = value.(map[string]any)
	}
	return servers, nil
}

func (p *planner) serverEdit(file serverFile) edit {
	l := p.serverList(file)
	set, remove := userfile.SetJSON, userfile.RemoveJSON
	if l.isTOML() {
		set, remove = userfile.SetTOML, userfile.RemoveTOML
	}
	add := func(text string) (string, error) {
		where, found, err := l.find(text)
		if found != nil && len(found.words()) == 0 {
			return "", keptError("kept your own server named " + serverName)
		}
		words := slices.Concat(l.launcher, l.args)
		fields := []field{{"command", words[0]}, {"args", words[1:]}}
		if l.oneList {
			fields = []field{{"command", words}}
		}
		// What the user has added to the entry or changed in it stays, but for how it is started.
		for _, f := range l.fields {
			if found[f.key] == nil {
				fields = append(fields, f)
			}
		}
		for i := 0; i < len(fields) && err == nil; i++ {
			text, err = set(text, append(slices.Clip(where), fields[i].key), fields[i].value)
		}
		return text, err
	}
	return edit{path: l.path, add: add, remove: func(text string) (string, error) {
		where, found, err := l.find(text)
		if len(found.words()) == 0 {
			return text, err
		}
		return remove(text, where)
	}}
}

// wiredLauncher returns the launcher in an agent's entry in the project, or nil if it has none.
func (p *planner) wiredLauncher(a *Agent) []string {
	for _, file := range a.servers {
		if l := p.serverList(file); !isGlobal(l.path) {
			if _, found, err := l.find(p.text(l.path)); err == nil && found.launcher(l.args) != nil {
				return found.launcher(l.args)
			}
		}
	}
	return nil
}
