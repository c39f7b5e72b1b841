package proc

import (
	"os"

	"golang.org/x/sys/unix"

	"agentdisplay/internal/domain"
)

const zombie = 5

func inspect(pid int) (details, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return details{}, false
	}
	return details{name: unix.ByteSliceToString(info.Proc.P_comm[:]), parent: int(info.Eproc.Ppid)}, true
}

// LockHolder reports whether a file is locked. The system does not say by whom.
func LockHolder(path string) (holder domain.Process, held bool, err error) {
	file, err := os.Open(path)
	if err != nil {
		return holder, false, err
	}
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	err = unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock)
	return holder, err == nil && lock.Type != unix.F_UNLCK, err
}
