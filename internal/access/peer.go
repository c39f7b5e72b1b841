package access

import (
	"net"
	"net/netip"
)

// PeerLevel is the most that the other end of a connection can be trusted without a key.
func PeerLevel(conn net.Conn) Level {
	remote, isTCP := conn.RemoteAddr().(*net.TCPAddr)
	if !isTCP {
		return Owner // only this account can open the socket
	}
	if !remote.IP.IsLoopback() {
		return Public
	}
	return loopbackLevel(unmapped(remote), unmapped(conn.LocalAddr().(*net.TCPAddr)))
}

func unmapped(address *net.TCPAddr) netip.AddrPort {
	return netip.AddrPortFrom(address.AddrPort().Addr().Unmap(), address.AddrPort().Port())
}
