package assemble

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// ownProgram stays this very program when an upgrade replaces its file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// landlockVersion is 0 where there is no Landlock.
func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// CanConfine reports whether this system can keep the child to its folder.
func CanConfine() bool { return landlockVersion() > 0 }

// runConfined runs a command that ends with this process and, if that can be
// enforced, can use no file outside a folder. Landlock binds a thread and its
// children, so a thread is given up for it.
func runConfined(cmd *exec.Cmd, dir string) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	ended := make(chan error)
	go func() {
		runtime.LockOSThread() // never undone, so that the thread ends with this function
		if err := confineThread(dir); err != nil {
			ended <- fmt.Errorf("confining it: %w", err)
			return
		}
		ended <- cmd.Run()
	}()
	return <-ended
}

func confineThread(dir string) error {
	version := landlockVersion()
	if version == 0 {
		return nil
	}
	const (
		read = unix.LANDLOCK_ACCESS_FS_READ_FILE
		run  = unix.LANDLOCK_ACCESS_FS_EXECUTE
	)
	// Each version can deny more: all rights up to the newest that it knows.
	denied := unix.LandlockRulesetAttr{Handled_access_fs: unix.LANDLOCK_ACCESS_FS_MAKE_SYM<<1 - 1}
	if version >= 3 {
		denied.Handled_access_fs = unix.LANDLOCK_ACCESS_FS_TRUNCATE<<1 - 1
	}
	if version >= 4 {
		denied.Handled_access_net = unix.LANDLOCK_ACCESS_NET_BIND_TCP | unix.LANDLOCK_ACCESS_NET_CONNECT_TCP
	}
	rights, err := mappedFiles(read | run)
	if err != nil {
		return err
	}
	rights[dir], rights["/proc/self/exe"], rights["/etc/ld.so.cache"] = denied.Handled_access_fs&^run, read|run, read

	rules, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&denied)), unsafe.Sizeof(denied), 0)
	if errno != 0 {
		return errno
	}
	defer func() { _ = unix.Close(int(rules)) }()
	for path, allowed := range rights {
		if err := allow(rules, path, allowed); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, rules, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

// mappedFiles gives rights to the code that this process has loaded, and its child will.
func mappedFiles(allowed uint64) (map[string]uint64, error) {
	maps, err := os.ReadFile("/proc/self/maps")
	rights := map[string]uint64{}
	for line := range strings.Lines(string(maps)) {
		if about, path, isFile := strings.Cut(strings.TrimSpace(line), " /"); isFile && strings.Contains(about, " r-xp ") {
			rights["/"+strings.TrimSuffix(path, " (deleted)")] = allowed
		}
	}
	return rights, err
}

func allow(rules uintptr, path string, allowed uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	rule := unix.LandlockPathBeneathAttr{Allowed_access: allowed, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, rules, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return errno
	}
	return nil
}
