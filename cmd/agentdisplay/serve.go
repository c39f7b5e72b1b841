package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"agentdisplay/handlers"
	"agentdisplay/internal/demo"
	"agentdisplay/internal/host"
	"agentdisplay/internal/relay"
	"agentdisplay/internal/settings"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "serve", Short: "Start the host", Args: cobra.NoArgs,
		Example: "  agentdisplay\n  agentdisplay serve --listen 127.0.0.1:8080\n  agentdisplay --demo",
	}
	address := command.Flags().String("listen", "0.0.0.0:"+host.DefaultPorts[0], "the `address` to listen on")
	isDemo := command.Flags().Bool("demo", false, "show made-up agents, in a folder that is thrown away")
	strict := command.Flags().Bool("strict", false, "deny tool calls that get no answer, also after the host stops")
	command.RunE = func(command *cobra.Command, _ []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		env, err := host.Environment()
		if *isDemo {
			if env, err = demo.Environment(); err == nil {
				defer os.RemoveAll(env.UserHome)
			}
		}
		if err != nil {
			return err
		}
		env.ForceStrict = *strict || relay.IsTrue(os.Getenv("AGENTDISPLAY_STRICT"))
		return serve(ctx, env, *address, *isDemo)
	}
	return command
}

func serve(ctx context.Context, env settings.Environment, address string, isDemo bool) error {
	if err := env.State.Create(); err != nil {
		return err
	}
	unlock, err := env.State.Lock()
	if err != nil {
		return err
	}
	defer func() { _ = unlock() }() // the system frees it anyway
	network, err := net.Listen("tcp", address)
	if errors.Is(err, syscall.EADDRINUSE) {
		return fmt.Errorf("the port of %s is already in use: stop what listens there, or choose another with --listen", address)
	} else if err != nil {
		return fmt.Errorf("cannot listen on %s (write it as HOST:PORT, such as 127.0.0.1:5277): %w", address, err)
	}
	defer network.Close()
	url, port := localURL(network.Addr().(*net.TCPAddr))
	env.Ports = append(env.Ports, port)

	profile, err := host.LoadProfile(env)
	if err != nil {
		return err
	}
	h, err := host.Open(profile, time.Now)
	if err != nil {
		return err
	}
	defer h.Close()
	socket, err := env.State.Listen()
	if err != nil {
		return err
	}
	if h.Demo = isDemo; isDemo {
		wait, err := demo.Start(ctx, h)
		if err != nil {
			return err
		}
		defer wait()
	}
	fmt.Println("AgentDisplay is running at", url)
	return cmp.Or(handlers.New(h, url).Serve(ctx, network, socket), env.State.RemoveSocket())
}

// localURL is where a browser on this computer finds a listener.
func localURL(address *net.TCPAddr) (url, port string) {
	name, port, _ := net.SplitHostPort(address.String()) // an address always splits
	if address.IP.IsUnspecified() {
		name = "localhost"
	}
	return "http://" + net.JoinHostPort(name, port), port
}
