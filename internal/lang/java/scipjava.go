package java

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/sextant-nav/sextant/index/fact"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/lang"
	"github.com/sextant-nav/sextant/internal/toolchain"
)

var jdk = toolchain.Tool{Name: "jdk", Version: "21", Binary: "javac", Conda: []string{"openjdk=21"}}

// scipJava is the two halves of scip-java that run no build: its plugin for
// javac, and what turns that one's output into SCIP.
var scipJava = []artifact{
	{Group: "com.sourcegraph", Name: "semanticdb-javac", Version: "0.10.4"},
	{Group: "com.sourcegraph", Name: "scip-semanticdb", Version: "0.10.4"},
}

//go:embed driver.java.txt
var driver string

// fewSites is about how many sites the server answers for in the time that the indexer takes to start.
const fewSites = 1000

func (l *layout) Indexers(files []*fact.File) []lang.Indexer {
	size := 0
	for _, f := range files {
		size += len(f.Source)
	}
	const bytesPerSite = 30
	return []lang.Indexer{{
		Name: "scip-java", Root: ".", Files: files, Run: l.runIndexer,
		Cheaper: func() bool { return size/bytesPerSite > fewSites },
	}}
}

// runIndexer compiles copies of the sources, in the encoding that the index has them in.
func (l *layout) runIndexer(ctx context.Context, output string) error {
	java, err := l.java(ctx)
	if err != nil {
		return err
	}
	tools, err := l.indexerJars(ctx)
	if err != nil {
		return fmt.Errorf("scip-java cannot be had: %w", err)
	}
	dir, remove, err := l.temporary()
	if err != nil {
		return err
	}
	defer remove()
	separator := string(filepath.ListSeparator)
	err = errors.Join(write(filepath.Join(dir, "Driver.java"), driver), write(filepath.Join(dir, "libraries"), strings.Join(l.classPath(ctx), separator)))
	for _, file := range l.sources {
		if data, readErr := l.tree.Read(file); readErr == nil && err == nil { // the server is asked about one that is left out
			err = write(filepath.Join(dir, "sources", file), string([]rune(string(config.DecodeText(data)))))
		}
	}
	if err != nil {
		return fmt.Errorf("preparing to run scip-java: %w; check that SEXTANT_HOME can be written to", err)
	}
	args := []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xss16m", "-cp", strings.Join(tools, separator)}
	for _, internal := range []string{"api", "code", "model", "tree", "util"} {
		args = append(args, "--add-exports=jdk.compiler/com.sun.tools.javac."+internal+"=ALL-UNNAMED")
	}
	cmd := l.host.Tools.Command(ctx, java, append(args, "Driver.java", output)...)
	cmd.Dir = dir
	return lang.RunTool("scip-java", cmd)
}

// indexerJars are remembered for all worktrees, as installed tools are.
func (l *layout) indexerJars(ctx context.Context) ([]string, error) {
	return remember(filepath.Join(l.host.Tools.Dir, "scip-java-"+scipJava[0].Version), func() ([]string, error) {
		return l.fetch(ctx, scipJava)
	})
}

// java prefers the server's own Java, so that both see one standard library.
func (l *layout) java(ctx context.Context) (string, error) {
	if server, err := l.host.Tools.Find(ctx, jdtls); err == nil && server.Prefix != "" {
		return filepath.Join(server.Prefix, "lib", "jvm", "bin", "java"), nil
	}
	compiler, err := l.host.Tools.Ensure(ctx, jdk)
	return filepath.Join(filepath.Dir(config.Canonical(compiler.Path)), "java"), err
}
