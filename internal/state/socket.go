package state

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
)

const (
	socketName = "agentdisplay.sock"
	// maxSocketPath is the shortest limit among the supported systems.
	maxSocketPath = 103
)

// Listen opens the socket through which relays and commands reach the host. Call it only while
// holding the Lock, since it replaces what a killed host left behind.
func (d Dir) Listen() (listener net.Listener, err error) {
	err = errors.Join(d.RemoveSocket(), d.withSocketAddress(func(address string) error {
		unix, err := net.ListenUnix("unix", &net.UnixAddr{Name: address, Net: "unix"})
		if err != nil {
			return err
		}
		unix.SetUnlinkOnClose(false)
		listener = unix
		return os.Chmod(address, 0o600)
	}))
	if err != nil {
		return nil, fmt.Errorf("cannot open the socket in %s: %w", d, err)
	}
	return listener, nil
}

// RemoveSocket deletes the socket's file.
func (d Dir) RemoveSocket() error { return os.RemoveAll(d.path(socketName)) }

// Dial connects to the host.
func (d Dir) Dial(ctx context.Context) (conn net.Conn, err error) {
	err = d.withSocketAddress(func(address string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", address)
		return err
	})
	return conn, err
}

// withSocketAddress steps into the folder for a moment when its path is too long for an address.
func (d Dir) withSocketAddress(use func(address string) error) error {
	if path := d.path(socketName); len(path) <= maxSocketPath {
		return use(path)
	}
	previous, err := os.Getwd()
	if err == nil {
		err = os.Chdir(string(d))
	}
	if err != nil {
		return err
	}
	return errors.Join(use(socketName), os.Chdir(previous))
}
