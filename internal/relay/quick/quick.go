// Package quick is the relay's usual case: an event to which the host on this computer has nothing to say.
//
// Every tool call waits for it, so it runs while Go is still setting packages up. Go does that in the order of
// their names, so this one comes early for as long as it imports no library, and not net or path/filepath either.
package quick

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"agentdisplay/internal/state/place"
)

// firstReplyTimeout finds a hung host.
const firstReplyTimeout = time.Second

// ErrElsewhere means that the host is to be reached by its address.
var ErrElsewhere = errors.New("AGENTDISPLAY_HOST is set")

// Conn is a connection to the host.
type Conn interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
}

// Reply is one whose body is still to be read.
type Reply struct {
	Body io.Reader
	Conn Conn
}

// Attempt is how an event has fared so far.
type Attempt struct {
	Event
	Reply *Reply
	Err   error
}

// Unfinished is set when this process is a hook that needs the rest of the relay.
var Unfinished *Attempt

// This also comes before any flag handling, which could fail with an exit code that blocks the agent.
func init() {
	if args := os.Args[1:]; len(args) > 1 && args[0] == "hook" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
		if Unfinished = Try(args[1:], os.Stdin); Unfinished.Err == nil && Unfinished.Reply == nil {
			os.Exit(0)
		}
	}
}

// Try reads an event, and hands it to the host on this computer.
func Try(args []string, stdin io.Reader) (attempt *Attempt) {
	attempt = &Attempt{Err: errors.New("the relay panicked")}
	defer func() { _ = recover() }()
	var err error
	if attempt.Event, err = read(args, stdin); err == nil {
		attempt.Reply, err = attempt.Post()
	}
	attempt.Err = err
	return attempt
}

// Post sends the event over the socket. An empty reply is nil. In HTTP/1.0 a body simply runs until the connection closes.
func (e *Event) Post() (*Reply, error) {
	if strings.TrimSpace(os.Getenv("AGENTDISPLAY_HOST")) != "" {
		return nil, ErrElsewhere
	}
	var conn Conn
	err := place.WithSocketAddress(e.StateFolder, func(address string) (err error) {
		conn, err = dial(address)
		return err
	})
	if err != nil {
		return nil, err
	}
	_ = conn.SetDeadline(time.Now().Add(firstReplyTimeout))                                                                                 // it fails only on a closed connection
	_, _ = fmt.Fprintf(conn, "POST %s HTTP/1.0\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", e.Address(), len(e.Payload), e.Payload) // if it fails, so does the read
	response, head := bufio.NewReader(conn), ""
	for line := ""; line != "\r\n" && err == nil; head += line {
		line, err = response.ReadString('\n')
	}
	switch {
	case err != nil || !strings.HasPrefix(head, "HTTP/1.0 200 "):
		return nil, errors.Join(errors.New("the host did not take the event"), err, conn.Close())
	case strings.Contains(head, "\r\nContent-Length: 0\r\n"):
		return nil, conn.Close()
	}
	return &Reply{response, conn}, nil
}
