package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentdisplay/internal/host"
)

func versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs, Example: "  agentdisplay version --json"}
	asJSON := jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		if *asJSON {
			return printJSON(os.Stdout, map[string]string{"version": host.Version})
		}
		_, err := fmt.Println("agentdisplay", host.Version)
		return err
	}
	return command
}
