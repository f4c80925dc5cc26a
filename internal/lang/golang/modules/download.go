package modules

import (
	"context"
	"os"
	"path/filepath"
	"slices"
)

// Download gets the modules that the root requires and the cache lacks, and reports whether
// it tried. It tries once: what it cannot get shows as a gap where it is imported.
func (r *Root) Download(ctx context.Context) (tried bool) {
	r.download.Do(func() {
		if r.host.Tools.NoInstall || r.vendors() || !r.lacksModules() || r.Env().Err != nil {
			return
		}
		tried = true
		args := []string{"mod", "download"}
		if r.work == nil { // a workspace's sums go beside its copy of go.work
			manifest, _ := os.ReadFile(filepath.Join(r.Abs(), "go.mod")) // the survey has read it
			sums, _ := os.ReadFile(filepath.Join(r.Abs(), "go.sum"))     // there may be none
			copied, err := r.writeScratch("go.mod", map[string]string{"go.mod": string(manifest), "go.sum": string(sums)})
			if err != nil {
				return
			}
			args = append(args, "-modfile="+copied)
		}
		_ = r.Command(ctx, r.Env().Build, "go", args...).Run()
	})
	return tried
}

func (r *Root) lacksModules() bool {
	modcache := r.assumedCache()
	return slices.ContainsFunc(r.providers, func(p provider) bool { return p.dir == "" && !exists(p.folder(modcache)) })
}
