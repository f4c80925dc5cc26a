package team

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sextant-nav/sextant/internal/bundle"
	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/team/remote"
	"github.com/sextant-nav/sextant/internal/tool"
	"github.com/sextant-nav/sextant/scipimport"
)

// Delivery is what comes with an upload.
type Delivery struct {
	Org records.ID
	// Upload has its Repository and Kind set, and for SCIP its Root and Indexer.
	Upload records.Upload
	// Commit has its Hash, and what the sender knows of its history.
	Commit records.Commit
	Branch string
}

func (d *Delivery) check() error {
	u := &d.Upload
	d.Commit.Hash = strings.ToLower(d.Commit.Hash)
	d.Commit.Ancestors = d.Commit.Ancestors[:min(len(d.Commit.Ancestors), remote.MostAncestors)]
	if u.Root = path.Clean(strings.ReplaceAll(u.Root, `\`, "/")); u.Root == "." {
		u.Root = ""
	}
	switch u.Commit = d.Commit.Hash; {
	case !remote.IsHash(u.Commit):
		return tool.Usagef("%.100q is not a commit's whole hash", u.Commit)
	case slices.ContainsFunc(d.Commit.Ancestors, func(hash string) bool { return !remote.IsHash(hash) }):
		return tool.Usagef("the ancestors must be whole hashes, with spaces between them")
	case d.Branch != "" && d.Branch != records.Unnamed && !remote.IsBranch(d.Branch):
		return tool.Usagef("%.300q is no name for a branch", d.Branch)
	case u.Root != "" && !fs.ValidPath(u.Root) || strings.ContainsRune(u.Root, 0):
		return tool.Usagef("the root, %.300q, leaves the repository; give a folder inside it", u.Root)
	case len(u.Root) > 4*longestName || len(u.Indexer) > longestName:
		return tool.Usagef("the root or the indexer's name is too long")
	}
	return checkRepositoryName(u.Repository)
}

// Accept checks an upload and stores it. Once it returns, the upload cannot be lost.
func (s *Server) Accept(ctx context.Context, d Delivery, body io.Reader) (records.Upload, error) {
	u := &d.Upload
	if err := d.check(); err != nil {
		return *u, err
	}
	in := bufio.NewReader(body)
	if u.Kind == records.Bundle {
		if _, err := bundle.CheckStart(in); err != nil {
			return *u, refused(err)
		}
	}
	sum := sha256.New()
	file, err := s.spool(io.TeeReader(in, sum), s.options.MaxUpload)
	if err != nil {
		return *u, err
	}
	defer file.close()
	if err := s.inspect(ctx, *u, file); err != nil {
		return *u, err
	}
	if u.ID == 0 {
		u.ID = records.NewID()
	}
	u.SHA256, u.Size, u.Key = hex.EncodeToString(sum.Sum(nil)), file.size, newKey("uploads", d.Org)
	if err := s.put(ctx, u.Key, file.content()); err != nil {
		return *u, err
	}
	stored, err := s.DB.AddUpload(ctx, d.Org, *u, d.Commit, d.Branch)
	if errors.Is(err, records.ErrTooManyUploads) {
		return *u, Refusef(CodeTooLarge, "a commit can have %d uploads; merge its parts with `scip-index --bundle`", records.MostUploads)
	} else if err == nil {
		s.Metrics.uploaded.Add(float64(u.Size))
	}
	return stored, err
}

func newKey(kind string, org records.ID) string {
	return fmt.Sprintf("%s/%d/%d", kind, org, records.NewID())
}

// put stores a blob, which is garbage until it is recorded.
func (s *Server) put(ctx context.Context, key string, content io.Reader) error {
	if err := s.DB.Expect(ctx, key); err != nil {
		return err
	}
	return s.bucket.Put(ctx, key, content)
}

// spooled is a request's body in a file that has no name.
type spooled struct {
	file *os.File
	size int64
}

func (f spooled) content() *io.SectionReader { return io.NewSectionReader(f.file, 0, f.size) }
func (f spooled) close()                     { _ = f.file.Close() }

func (s *Server) spool(body io.Reader, most int64) (f spooled, err error) {
	if f.file, err = os.CreateTemp(s.scratch, "upload-"); err != nil {
		return f, err
	}
	if err = os.Remove(f.file.Name()); err == nil {
		f.size, err = io.Copy(f.file, io.LimitReader(body, most+1))
	}
	if err == nil && f.size > most {
		err = s.TooLarge()
	}
	if err != nil {
		f.close()
	}
	return f, err
}

// TooLarge returns the refusal of an upload that is over the limit.
func (s *Server) TooLarge() error {
	return Refusef(CodeTooLarge, "the upload is over the limit of %d bytes; make it in parts with `scip-index --project`", s.options.MaxUpload)
}

func refused(err error) error {
	code := tool.CodeRefused
	if errors.Is(err, bundle.ErrTooLarge) || errors.Is(err, scipimport.ErrTooLarge) {
		code = CodeTooLarge
	}
	return Refusef(code, "the upload is refused: %.500v", err)
}

// inspect refuses what could never be served. It holds little of the upload in memory.
func (s *Server) inspect(ctx context.Context, u records.Upload, f spooled) error {
	release, err := s.checks.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	// No real index shrinks this much, so a small bomb is not followed to the limit.
	const steepest, always = 200, 128 << 20
	room := min(s.options.MaxExpanded, always+steepest*f.size)
	if u.Kind == records.SCIP {
		err = checkSCIP(f, room)
	} else if header, damage := bundle.Check(f.file, f.size, room); damage != nil {
		err = damage
	} else if header.Commit != "" && header.Commit != u.Commit {
		err = fmt.Errorf("it is of commit %.64s, not of %s", header.Commit, u.Commit)
	}
	if err != nil {
		return refused(err)
	}
	return nil
}

// checkSCIP reads a SCIP index to its end, and parses its start.
func checkSCIP(f spooled, room int64) error {
	const parsed = 16 << 20
	plain := func() io.Reader {
		if z, err := gzip.NewReader(f.content()); err == nil {
			return z
		}
		return f.content()
	}
	size, err := io.Copy(io.Discard, io.LimitReader(plain(), room+1))
	if err != nil {
		return fmt.Errorf("it is truncated or damaged (%w); send it again", err)
	} else if size > room {
		return fmt.Errorf("%w: it expands to over %d bytes, so index each project apart", scipimport.ErrTooLarge, room)
	}
	start := bufio.NewReader(io.LimitReader(plain(), parsed))
	if first, _ := start.Peek(2); string(first) == "\x1f\x8b" { // which the parser would expand unchecked
		return fmt.Errorf("%w: it is cut short, or compressed twice", scipimport.ErrMalformed)
	}
	ix, err := scipimport.Parse(start)
	switch {
	case size > parsed && (err == nil || errors.Is(err, scipimport.ErrTruncated)):
		return nil
	case err == nil && len(ix.Documents) == 0 && len(ix.Outside) > 0:
		// Indexers do write some such documents, which are dropped.
		return fmt.Errorf("all its paths leave the root, as %q does", ix.Outside[0])
	}
	return err
}
