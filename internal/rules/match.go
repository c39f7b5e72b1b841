package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"agentdisplay/internal/shell"
)

// Builtin is one built-in danger rule.
type Builtin struct {
	ID      string `json:"rule"`
	Reason  string `json:"reason"`
	Default Mode   `json:"default"`
	Example string `json:"example"`

	// A rule matches if any pattern does, or if one of the functions does.
	patterns []pattern
	command  func(c *call, l *line) bool
	whole    func(c *call) bool
}

// pattern matches a command by its program and its arguments, in any letter case unless it says otherwise.
type pattern struct {
	// programs are separated by spaces.
	programs string
	// args is a regular expression for the arguments, each with a space on either side.
	args string
	// unless, if it matches the arguments too, makes the command harmless.
	unless string
}

// line is a command in its normal form.
type line struct {
	*shell.Command
	program string
	words   []string
	args    string
}

func newLine(command *shell.Command) line {
	words := command.Normal()
	return line{command, words[0], words[1:], " " + joinWords(words[1:]) + " "}
}

var blanks = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(" ", "␣", "\n", "␣", "\t", "␣") })

func joinWords(words []string) string {
	var joined strings.Builder
	for i, word := range words {
		if i > 0 {
			joined.WriteByte(' ')
		}
		joined.WriteString(blanks().Replace(word))
	}
	return joined.String()
}

func (b *Builtin) matches(c *call) bool {
	if b.whole != nil && b.whole(c) {
		return true
	}
	for i := range c.lines {
		l := &c.lines[i]
		if slices.ContainsFunc(b.patterns, l.matches) || b.command != nil && b.command(c, l) {
			return true
		}
	}
	return false
}

func (l *line) matches(p pattern) bool {
	return l.is(p.programs) && l.has(p.args) && !l.has(rehearsal) && (p.unless == "" || !l.has(p.unless))
}

// is reports whether the program is one of those named. A name that ends in a dot, as mkfs. does, is a prefix.
func (l *line) is(programs string) bool {
	name := l.program
	if family, _, dotted := strings.Cut(name, "."); dotted && family != "" && isListed(family+".", programs) {
		return true
	}
	return isListed(name, programs)
}

func (l *line) has(expression string) bool { return lazy(expression).MatchString(l.args) }

func isListed(word, list string) bool {
	for from := 0; word != ""; from++ {
		at := strings.Index(list[from:], word)
		if at < 0 {
			return false
		}
		if from += at; (from == 0 || list[from-1] == ' ') && (from+len(word) == len(list) || list[from+len(word)] == ' ') {
			return true
		}
	}
	return false
}

var expressions sync.Map

// lazy compiles a built-in expression on first use, so that a command pays only for its own program's rules.
func lazy(expression string) *regexp.Regexp {
	known, found := expressions.Load(expression)
	if !found {
		known, _ = expressions.LoadOrStore(expression, regexp.MustCompile("(?i)"+expression))
	}
	return known.(*regexp.Regexp)
}
