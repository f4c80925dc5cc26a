package golang

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sextant-nav/sextant/internal/lang"
)

// narrowGo runs the go command on the folders listed beside it, where gopls asks for a whole module.
const narrowGo = `#!/bin/sh
whole=
for arg; do
	shift
	case $arg in /*/...) whole=1 ;; *) set -- "$@" "$arg" ;; esac
done
if [ "$whole" ]; then
	while IFS= read -r folder; do set -- "$@" "$folder"; done <"${0%/*}/folders"
fi
exec "$SEXTANT_GO" "$@"
`

// narrow has a server load only the folders that its workspace was named for, with their imports.
// A build other than the default is needed in few, and loading a large module costs far more than
// its questions. Gopls loads any other folder when a file in it is opened.
func (l *layout) narrow(server *lang.Server, workspace string) error {
	dir, err := l.host.Tools.MkdirTemp("gopls-")
	if err != nil {
		return err
	}
	server.Closed = func() { _ = os.RemoveAll(dir) } // what is left goes when the workspace closes
	var folders strings.Builder
	for _, folder := range l.needed.folders(workspace) {
		folders.WriteString(filepath.Join(l.tree.Root(), folder) + "\n")
	}
	return l.wrapGo(server.Config.Cmd, dir, map[string]string{"go": narrowGo, "folders": folders.String()})
}

// needs holds, by workspace, the folders with sites for which it was named.
type needs struct {
	mu          sync.Mutex
	byWorkspace map[string]map[string]bool
}

func (n *needs) add(workspaces []string, file string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byWorkspace == nil {
		n.byWorkspace = map[string]map[string]bool{}
	}
	for _, name := range workspaces {
		if n.byWorkspace[name] == nil {
			n.byWorkspace[name] = map[string]bool{}
		}
		n.byWorkspace[name][path.Dir(file)] = true
	}
}

func (n *needs) folders(workspace string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Sorted(maps.Keys(n.byWorkspace[workspace]))
}
