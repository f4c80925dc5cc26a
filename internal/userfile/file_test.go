package userfile

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestWriteKeepsEncodingModeAndLink(t *testing.T) {
	for i, encode := range encodings {
		dir := t.TempDir()
		target, link := filepath.Join(dir, "target"), filepath.Join(dir, "link")
		if err := errors.Join(os.WriteFile(target, encode("café\r\n"), 0o600), os.Chmod(target, 0o664), os.Symlink("target", link)); err != nil {
			t.Fatal(err)
		}
		file, err := Read(link)
		if err != nil || file.Text != "café\r\n" {
			t.Fatalf("encoding %d: %+v, %v", i, file, err)
		}
		if err := file.Write("thé", 0o600); err != nil {
			t.Fatal(err)
		}
		data, _ := os.ReadFile(target)
		info, _ := os.Stat(target)
		entries, _ := os.ReadDir(dir)
		if _, err := os.Readlink(link); err != nil || string(data) != string(encode("thé")) || info.Mode() != 0o664 || len(entries) != 2 {
			t.Errorf("encoding %d: content %q, mode %v, %d files, link: %v", i, data, info.Mode(), len(entries), err)
		}
	}
}

func TestReadRefusesWhatItCouldNotWriteBack(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(os.WriteFile("binary", []byte("\x7fELF\x00\x01"), 0o644), os.WriteFile("cut", []byte("\xff\xfea\x00b"), 0o644),
		os.Symlink("nowhere", "dangling"), os.Mkdir("folder", 0o755), syscall.Mkfifo("fifo", 0o644))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"binary", "cut", "dangling", "folder", "fifo", "binary/below"} {
		if file, err := Read(name); err == nil {
			t.Errorf("%s gives %+v", name, file)
		}
	}
}
