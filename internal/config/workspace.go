package config

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Workspace returns root, and then the other folders that the user's settings list to be asked with it.
func Workspace(root string) ([]string, error) {
	settings, err := Load(root)
	if err != nil {
		return nil, err
	}
	file, err := UserFile()
	if err != nil {
		return nil, err
	}
	if len(settings.Workspace) == 0 {
		return nil, fmt.Errorf(`there is no workspace; list its folders in %s, as in workspace = ["~/src/api", "~/src/web"]`, file)
	}
	roots := []string{Canonical(root)}
	for _, folder := range settings.Workspace {
		if strings.HasPrefix(folder, "~/") {
			if folder, err = expand(folder); err != nil {
				return nil, err
			}
		}
		if info, err := os.Stat(folder); err != nil || !info.IsDir() || !filepath.IsAbs(folder) {
			return nil, fmt.Errorf("%s: the workspace lists %s, which is not the full path of a folder; mend or remove it", file, folder)
		}
		if folder = Canonical(folder); !slices.Contains(roots, folder) {
			roots = append(roots, folder)
		}
	}
	return roots, nil
}
