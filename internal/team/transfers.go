package team

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/sextant-nav/sextant/internal/team/records"
	"github.com/sextant-nav/sextant/internal/tool"
)

const mostParts = 10_000

// A part is never recorded as wanted, so it goes as garbage.
func partKey(org, transfer records.ID, number int) string {
	return fmt.Sprintf("parts/%d/%d-%d", org, transfer, number)
}

// StartTransfer begins a SCIP upload that comes in so many parts, and returns its ID.
func (s *Server) StartTransfer(ctx context.Context, d Delivery, parts int) (records.ID, error) {
	if err := d.check(); err != nil {
		return 0, err
	}
	if parts < 1 || parts > mostParts {
		return 0, tool.Usagef("numParts must be from 1 to %d", mostParts)
	}
	d.Upload.ID = records.NewID()
	return d.Upload.ID, s.DB.StartTransfer(ctx, d.Org, records.Transfer{Upload: d.Upload, Parts: parts})
}

// AcceptPart stores one part of a transfer, on any replica and in any order.
func (s *Server) AcceptPart(ctx context.Context, org, id records.ID, number int, body io.Reader) error {
	t, err := s.DB.Transfer(ctx, org, id, min(max(number, 0), mostParts))
	if err != nil {
		return err
	}
	if number < 0 || number >= t.Parts {
		return tool.Usagef("index must be from 0 to %d", t.Parts-1)
	}
	file, err := s.spool(body, s.options.MaxUpload-t.Size)
	if err != nil {
		return err
	}
	defer file.close()
	if err := s.put(ctx, partKey(org, id, number), file.content()); err != nil {
		return err
	}
	return s.DB.AddPart(ctx, id, number, file.size)
}

// FinishTransfer joins the parts of a transfer, and accepts them as an upload.
func (s *Server) FinishTransfer(ctx context.Context, org, id records.ID) error {
	if _, err := s.DB.Upload(ctx, org, id); !errors.Is(err, records.ErrNotFound) {
		return err // the client is asking again
	}
	t, err := s.DB.Transfer(ctx, org, id, -1)
	if err != nil {
		return err
	}
	if t.Received < t.Parts {
		return tool.Usagef("only %d of the %d parts have come; send the others first", t.Received, t.Parts)
	}
	whole, w := io.Pipe()
	defer func() { _ = whole.Close() }()
	go func() {
		var err error
		for number := 0; number < t.Parts && err == nil; number++ {
			var part io.ReadCloser
			if part, _, err = s.bucket.Open(ctx, partKey(org, id, number)); err == nil {
				_, err = io.Copy(w, part)
				err = errors.Join(err, part.Close())
			}
		}
		w.CloseWithError(err)
	}()
	t.Kind = records.SCIP
	_, err = s.Accept(ctx, Delivery{Org: org, Upload: t.Upload, Commit: records.Commit{Hash: t.Commit}}, whole)
	return err
}
