//go:build !linux

package access

import "net/netip"

// loopbackLevel cannot tell the peer's account on this system.
func loopbackLevel(_, _ netip.AddrPort) Level { return Local }

// CanTellAccounts reports whether the system says whose a loopback connection is.
func CanTellAccounts() bool { return false }
