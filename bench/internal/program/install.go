package program

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
)

// Cached returns the cache's folder of that name, having fill make it if there
// is none. The folder appears whole or not at all, so runs may race for it.
func Cached(name string, fill func(dir string) error) (string, error) {
	cache, err := CacheDir()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(cache, name)
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := os.MkdirAll(cache, 0o755); err != nil {
		return "", err
	}
	draft, err := os.MkdirTemp(cache, "draft-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	if err := fill(draft); err != nil {
		return "", fmt.Errorf("preparing %s: %w", name, err)
	}
	if err := os.Rename(draft, dir); err != nil {
		if _, missing := os.Stat(dir); missing != nil {
			return "", err
		}
	}
	return dir, nil
}

// NpmInstall installs the packages into dir; with none, those of its package.json.
func NpmInstall(ctx context.Context, dir string, packages ...string) error {
	args := append([]string{"install", "--prefix", dir, "--include=dev", "--no-audit", "--no-fund", "--ignore-scripts"}, packages...)
	_, err := Output(Command(ctx, dir, nil, "npm", args...))
	return err
}
