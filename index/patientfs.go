package index

import (
	"errors"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// patientFS makes a write to a full disk wait for room. Pebble would end the
// process when it cannot write its manifest, and spin when it cannot flush; this
// way it never sees the error, while the store reports it and recovers by itself.
type patientFS struct {
	vfs.FS

	mu        sync.Mutex
	patient   bool
	abandoned bool
	waiting   int
	isFull    chan struct{} // closed while waiting > 0
	lock      io.Closer
}

func newPatientFS(disk vfs.FS) *patientFS {
	return &patientFS{FS: disk, isFull: make(chan struct{})}
}

func (p *patientFS) bePatient() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.patient = true
}

// full returns a channel that is closed when a write waits for room.
func (p *patientFS) full() <-chan struct{} {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.isFull
}

// abandon makes every later write wait for ever, and frees the folder's lock.
func (p *patientFS) abandon() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.abandoned = true
	return p.lock.Close()
}

func (p *patientFS) wait(delta int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.waiting == 0 {
		close(p.isFull)
	}
	if p.waiting += delta; p.waiting == 0 {
		p.isFull = make(chan struct{})
	}
}

func (p *patientFS) retry(write func() error) error {
	for first := true; ; first = false {
		p.mu.Lock()
		patient, abandoned := p.patient, p.abandoned
		p.mu.Unlock()
		if abandoned {
			select {}
		}
		err := write()
		if !patient || !errors.Is(err, syscall.ENOSPC) && !errors.Is(err, syscall.EDQUOT) {
			if !first {
				p.wait(-1)
			}
			return err
		}
		if first {
			p.wait(+1)
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (p *patientFS) Lock(name string) (io.Closer, error) {
	var err error
	p.lock, err = p.FS.Lock(name)
	return p.lock, err
}

func (p *patientFS) Create(name string, category vfs.DiskWriteCategory) (f vfs.File, err error) {
	err = p.retry(func() error {
		f, err = p.FS.Create(name, category)
		return err
	})
	if err != nil {
		return nil, err
	}
	return patientFile{f, p}, nil
}

func (p *patientFS) Rename(from, to string) error {
	return p.retry(func() error { return p.FS.Rename(from, to) })
}

func (p *patientFS) Remove(name string) error {
	return p.retry(func() error { return p.FS.Remove(name) })
}

func (p *patientFS) Unwrap() vfs.FS { return p.FS }

type patientFile struct {
	vfs.File
	disk *patientFS
}

func (f patientFile) Write(data []byte) (n int, err error) {
	err = f.disk.retry(func() error {
		written, err := f.File.Write(data[n:])
		n += written
		return err
	})
	return n, err
}

func (f patientFile) Sync() error     { return f.disk.retry(f.File.Sync) }
func (f patientFile) SyncData() error { return f.disk.retry(f.File.SyncData) }
