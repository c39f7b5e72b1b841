package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"agentdisplay/internal/catalog"
	"agentdisplay/internal/domain"
	"agentdisplay/internal/report"
	"agentdisplay/internal/rules"
)

func rulesCommand() *cobra.Command {
	return group(
		&cobra.Command{Use: "rules", Short: "Try commands against the rules", Example: "  agentdisplay rules check 'git push --force'"},
		checkRulesCommand(), listRulesCommand(),
	)
}

// rulesHere loads the rules, with extra auto-approve prefixes, for the current folder.
func rulesHere(prefixes []string) (*rules.Engine, rules.Place, error) {
	profile, err := loadProfile()
	if err != nil {
		return nil, rules.Place{}, err
	}
	for _, prefix := range prefixes {
		profile.Loaded.Rules.AutoApprove = append(profile.Loaded.Rules.AutoApprove, rules.Prefix{Prefix: prefix})
	}
	active, err := profile.Activate(profile.Loaded)
	cwd, _ := os.Getwd() // without one, no project's rules apply
	return active.Engine, rules.Place{Cwd: cwd, Project: catalog.New(profile.Redactor, profile.UserHome).Root(cwd)}, err
}

func checkRulesCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "check COMMAND", Short: "Say what the rules would do with a command in this folder; nothing runs",
		Example: "  agentdisplay rules check 'rm -fr data'\n  agentdisplay rules check --json --allow 'npm test' 'npm test && git status'",
	}
	asJSON := jsonFlag(command)
	prefixes := command.Flags().StringArray("allow", nil, "also auto-approve this `prefix`; can be repeated")
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return fmt.Errorf("give the command as one quoted argument, as in: agentdisplay rules check 'git push -f'")
		}
		engine, place, err := rulesHere(*prefixes)
		if err != nil {
			return err
		}
		verdict := engine.Check(&domain.Tool{Name: "Bash", Kind: domain.ToolCommand, Subject: args[0]}, place)
		if *asJSON {
			return printJSON(os.Stdout, verdict)
		}
		word, meaning := verdict.Explain()
		_, err = fmt.Println(word+":", meaning)
		return err
	}
	return command
}

func listRulesCommand() *cobra.Command {
	command := &cobra.Command{Use: "list", Short: "List the built-in rules, with their modes in this folder", Args: cobra.NoArgs, Example: "  agentdisplay rules list"}
	asJSON := jsonFlag(command)
	command.RunE = func(*cobra.Command, []string) error {
		engine, place, err := rulesHere(nil)
		if err != nil {
			return err
		}
		listed := engine.List(place)
		if *asJSON {
			return printJSON(os.Stdout, listed)
		}
		sheet := report.Sheet{Rows: [][]string{{"Rule", "Mode", "Matches a call that"}}}
		for _, rule := range listed {
			sheet.Rows = append(sheet.Rows, []string{rule.ID, string(rule.Mode), rule.Reason})
		}
		return sheet.WriteTable(os.Stdout)
	}
	return command
}
