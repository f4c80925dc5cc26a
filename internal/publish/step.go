package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/config"
	"github.com/sextant-nav/sextant/internal/ingest"
	"github.com/sextant-nav/sextant/internal/phrase"
	"github.com/sextant-nav/sextant/internal/tool"
)

// Step is one run of scip-index.
type Step struct {
	Build
	// Bundles, if any, are merged and sent in place of indexing.
	Bundles []string
	// Output and SCIPOutput are files to write. Without an Output the bundle
	// goes under Sextant's home, and stays there unless it was uploaded.
	Output, SCIPOutput string
	// Client is nil when nothing is to be uploaded.
	Client *Client
	// Protocol is "sextant" or "sourcegraph"; empty asks the server.
	Protocol string
	// Repository and Branch override what [FindOrigin] finds, as Commit does.
	Repository, Branch string
	Wait               bool
	// Print is given the lines of the result.
	Print func(line string)
}

// Run runs the step, and reports whether every project was indexed. What could be
// indexed is written and sent either way.
func (s Step) Run(ctx context.Context) (whole bool, err error) {
	origin := FindOrigin(ctx, s.Root, os.Getenv)
	origin.Repository, origin.Branch = cmp.Or(s.Repository, origin.Repository), cmp.Or(s.Branch, origin.Branch)
	s.Commit = cmp.Or(s.Commit, origin.Commit)
	if s.Client != nil && origin.Repository == "" {
		return false, tool.Usagef("cannot tell which repository this is, since it has no git remote; name it with --repo")
	}
	// An unreachable server is reported after the bundle is safe on disk.
	unreachable := s.chooseProtocol(ctx)
	s.WantSCIP = s.SCIPOutput != "" || s.Client != nil && s.Protocol != "sextant"

	built, err := s.make(ctx, origin)
	if err != nil {
		return false, err
	}
	whole = true
	for _, o := range built.Outcomes {
		s.Print(o.String())
		whole = whole && o.Failure == ""
	}
	if commit := built.Bundle.Commit; commit != origin.Commit {
		origin.Commit, origin.Ancestors, origin.Time = commit, nil, ""
	}
	file, scipFile, err := s.save(built)
	if err != nil || s.Client == nil {
		return whole, err
	}
	if err = unreachable; err == nil {
		err = s.send(ctx, file, scipFile, origin)
	}
	if err != nil {
		return whole, fmt.Errorf("%w\nthe bundle is kept; send it again with: %s", err, s.resendCommand(file, scipFile, origin))
	}
	if s.Output == "" && len(s.Bundles) != 1 {
		_ = os.Remove(file) // it was only for the upload
		_ = os.Remove(file + ".scip")
	}
	return whole, nil
}

func (s *Step) chooseProtocol(ctx context.Context) error {
	if s.Client == nil || s.Protocol != "" {
		return nil
	}
	ours, err := s.Client.IsSextant(ctx)
	if ours {
		s.Protocol = "sextant"
	} else if err == nil {
		s.Protocol = "sourcegraph"
	}
	return err
}

func (s *Step) make(ctx context.Context, origin Origin) (*Built, error) {
	if len(s.Bundles) == 0 {
		if origin.Dirty {
			s.Notify("the checkout has uncommitted changes, which the bundle will hold as part of its commit")
		}
		return s.Build.Run(ctx)
	}
	var parts []*bundle.Bundle
	for _, file := range s.Bundles {
		part, err := bundle.Load(file)
		if err != nil {
			return nil, &ingest.RefusedError{Path: file, Err: err}
		}
		parts = append(parts, part)
	}
	merged, err := bundle.Merge(parts...)
	if err != nil {
		return nil, &ingest.RefusedError{Path: strings.Join(s.Bundles, ", "), Err: err}
	}
	return &Built{Bundle: merged}, nil
}

// save returns the files that hold the bundle and, if there is one, the SCIP index.
func (s *Step) save(built *Built) (file, scipFile string, err error) {
	if len(s.Bundles) > 0 && len(s.SCIP) > 0 {
		scipFile = s.SCIP[0]
	}
	if len(s.Bundles) == 1 && s.Output == "" {
		return s.Bundles[0], scipFile, nil
	}
	if file = s.Output; file == "" {
		home, err := config.Home()
		if err != nil {
			return "", "", err
		}
		name := strings.Join(append([]string{filepath.Base(s.Root), fmt.Sprintf("%.12s", cmp.Or(built.Bundle.Commit, "tree"))}, s.Projects...), "-")
		file = filepath.Join(home, "bundles", strings.ReplaceAll(name, "/", "_")+".bundle")
	}
	if err := built.Bundle.Save(file); err != nil {
		return "", "", fmt.Errorf("cannot write the bundle: %w", err)
	}
	if s.Output != "" || s.Client == nil {
		s.Print("wrote " + file)
	}
	if built.SCIP != nil {
		scipFile = cmp.Or(s.SCIPOutput, file+".scip")
		if err := built.SCIP.Save(scipFile, s.Root); err != nil {
			return "", "", fmt.Errorf("cannot write the SCIP file: %w", err)
		}
		if s.SCIPOutput != "" {
			s.Print("wrote " + scipFile)
		}
	}
	return file, scipFile, nil
}

func (s *Step) send(ctx context.Context, file, scipFile string, origin Origin) error {
	if origin.Commit == "" {
		return errors.New("cannot tell which commit this is; run in a git checkout, or pass --commit")
	}
	var upload Upload
	var err error
	switch {
	case s.Protocol == "sextant":
		upload, err = s.Client.SendBundle(ctx, file, origin)
	case scipFile == "":
		err = errors.New("this is no Sextant server, and Sourcegraph takes only SCIP: pass that file with --scip")
	default:
		upload, err = s.Client.SendSCIP(ctx, scipFile, origin)
	}
	if err != nil {
		return err
	}
	s.Print(fmt.Sprintf("uploaded %s at %.12s to %s as %s", origin.Repository, origin.Commit, s.Client.base, upload.ID))
	switch {
	case !s.Wait:
	case s.Protocol != "sextant":
		s.Notify("--wait does nothing with Sourcegraph, which has no way to ask")
	default:
		if err = s.Client.Await(ctx, upload); err == nil {
			s.Print("it is being served")
		}
	}
	return err
}

func (s *Step) resendCommand(file, scipFile string, origin Origin) string {
	command := "scip-index"
	for _, flag := range [][2]string{
		{"bundle", file}, {"scip", scipFile}, {"server", s.Client.base.String()}, {"repo", origin.Repository}, {"branch", origin.Branch},
	} {
		if name, value := flag[0], flag[1]; value != "" {
			command += " " + phrase.Shell("--"+name, value)
		}
	}
	return command
}
