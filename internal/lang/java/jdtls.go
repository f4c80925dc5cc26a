package java

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"path/filepath"
	"strings"
	"time"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/toolchain"
	"github.com/sextant-nav/sextant/lspclient"
)

var jdtls = toolchain.Tool{Name: "jdtls", Version: "1.57.0", Conda: []string{"jdtls=1.57.0", "openjdk=21"}}

type object = map[string]any

func (l *layout) Tools() []toolchain.Tool {
	switch {
	case len(l.sources) == 0:
		return nil
	case l.host.Via() == lang.ViaSCIP:
		return []toolchain.Tool{jdk, maven}
	}
	return []toolchain.Tool{jdtls}
}

func (l *layout) Workspaces(lang.Declarations, *fact.File, *fact.Site) []string { return []string{"."} }

// environment is what a program that Sextant installed needs to find its own Java.
func (l *layout) environment(program toolchain.Program) []string {
	if program.Prefix == "" {
		return nil
	}
	return []string{
		"CONDA_PREFIX=" + program.Prefix, "JAVA_HOME=" + filepath.Join(program.Prefix, "lib", "jvm"),
		"PATH=" + filepath.Join(program.Prefix, "bin") + string(filepath.ListSeparator) + l.host.Tools.Getenv("PATH"),
	}
}

func (l *layout) Server(ctx context.Context, _ string) (*lang.Server, error) {
	program, err := l.host.Tools.Ensure(ctx, jdtls)
	if err != nil {
		return nil, err
	}
	home, remove, err := l.temporary()
	if err != nil {
		return nil, err
	}
	project := filepath.Join(home, "project")
	// Without a list of Gradle's releases in its cache, the server would download one.
	err = errors.Join(l.describe(project, l.classPath(ctx)), write(filepath.Join(home, "tooling", "gradle", "versions.json"), "[]"))
	if err != nil {
		remove()
		return nil, fmt.Errorf("preparing to run jdtls: %w; check that SEXTANT_HOME can be written to", err)
	}
	shared := filepath.Join(l.host.Tools.Dir, "jdtls-cache-"+cmp.Or(program.Version, "own"))
	cmd := l.host.Tools.Command(ctx, program.Path,
		"--jvm-arg=-XX:TieredStopAtLevel=1", "--jvm-arg=-XX:+UseSerialGC", "--jvm-arg=-Xms256m",
		"--jvm-arg=-Djdt.core.sharedIndexLocation="+filepath.Join(shared, "index"),
		"-data", filepath.Join(home, "data"), "-configuration", filepath.Join(shared, "configuration"))
	cmd.Dir, cmd.Env = home, append(append(cmd.Env, l.environment(program)...), "XDG_CACHE_HOME="+home)
	off := object{"enabled": false}
	settings := object{"java": object{
		"autobuild": off, "import": object{"maven": off, "gradle": off},
		"edit": object{"validateAllOpenBuffersOnChanges": false}, "references": object{"includeDecompiledSources": false},
	}}
	return &lang.Server{
		Config: lspclient.Config{
			Name: jdtls.Name, Cmd: cmd, Folders: []string{project}, Options: object{"settings": settings}, Settings: settings,
			StartsBusy: true, StartsSlowly: true, Timeout: 5 * time.Minute,
			Loading: func(method string, params json.RawMessage, state *lspclient.State) {
				var status struct{ Type, Message string }
				if method != "language/status" || json.Unmarshal(params, &status) != nil {
					return
				}
				if state.Busy = state.Busy && status.Type != "ServiceReady"; status.Type == "Error" {
					state.Fatal = status.Message
				}
			},
		},
		LanguageID:    func(string) string { return languageName },
		OpensWhenIdle: true,
		Closed:        remove,
	}, nil
}

// describe writes an Eclipse project whose source folders are links to the repository's.
func (l *layout) describe(project string, jars []string) error {
	var links, entries strings.Builder
	for i, root := range l.roots {
		excluded := []string{"**/module-info.java"}
		for _, other := range l.roots {
			if rest, ok := strings.CutPrefix("./"+other, strings.Replace("./"+root+"/", "././", "./", 1)); ok && other != root {
				excluded = append(excluded, rest+"/")
			}
		}
		fmt.Fprintf(&links, "<link><name>src%d</name><type>2</type><locationURI>%s</locationURI></link>\n",
			i, html.EscapeString(strings.Replace(lspclient.URI(filepath.Join(l.tree.Root(), root)), "file://", "file:", 1)))
		fmt.Fprintf(&entries, "<classpathentry kind=\"src\" path=\"src%d\" excluding=\"%s\"/>\n", i, html.EscapeString(strings.Join(excluded, "|")))
	}
	entries.WriteString(`<classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/><classpathentry kind="output" path="bin"/>`)
	for _, jar := range jars {
		fmt.Fprintf(&entries, "\n<classpathentry kind=\"lib\" path=\"%s\"/>", html.EscapeString(jar))
	}
	return errors.Join(
		write(filepath.Join(project, ".project"), "<projectDescription><name>sextant</name>"+
			"<natures><nature>org.eclipse.jdt.core.javanature</nature></natures><linkedResources>\n"+links.String()+"</linkedResources></projectDescription>\n"),
		write(filepath.Join(project, ".classpath"), "<classpath>\n"+entries.String()+"\n</classpath>\n"),
	)
}
