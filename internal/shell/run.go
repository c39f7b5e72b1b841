package shell

import (
	"encoding/base64"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// run records a command, walks whatever it would run in turn, and returns its output where known.
func (w *walker) run(command Command, in *scope) feed {
	if w.nesting++; w.nesting > MaxNesting || len(w.script.Commands) >= MaxCommands {
		w.nesting--
		w.script.OverLimit = true
		return feed{}
	}
	defer func() { w.nesting-- }()
	if len(command.Words) > 0 {
		w.script.Evaluated = append(w.script.Evaluated, command.Words[0])
		// A file that this very line wrote or downloaded is as good as typed.
		if saved, known := w.written[path.Clean(w.scriptFile(&command))]; known {
			command.Input, command.Piped = saved.text, saved.programs
			command.Words = []string{"sh"}
		}
	}
	w.script.Commands = append(w.script.Commands, command)
	out := feed{programs: distinct(slices.Concat(command.Piped, command.Substituted, []string{command.Program()}))}
	if inner, unwrapped := w.unwrap(command); unwrapped {
		return feed{inner.text, distinct(slices.Concat(out.programs, inner.programs))}
	}
	out.text = w.effect(&command, in, out.programs)
	return out
}

// scriptFile is the file that a command runs as a script, if any.
func (w *walker) scriptFile(command *Command) string {
	program := command.Program()
	if operands := skipFlags(command.Args(), "-o"); (IsShell(program) || program == "source" || program == ".") && len(operands) > 0 {
		return operands[0]
	}
	if strings.Contains(command.Words[0], "/") {
		return command.Words[0]
	}
	return "\x00"
}

// effect follows what a command does to the folder and to files, and returns its output where known.
func (w *walker) effect(command *Command, in *scope, programs []string) string {
	operands := skipFlags(command.Args(), "")
	switch command.Program() {
	case "cd", "pushd", "popd":
		switch {
		case len(operands) != 1 || strings.ContainsAny(operands[0], "$*~"):
			in.dir = ""
		case path.IsAbs(operands[0]):
			in.dir = path.Clean(operands[0])
		case in.dir != "":
			in.dir = path.Join(in.dir, operands[0])
		}
	case "read", "unset":
		for _, name := range operands {
			w.set(name, feed{}, true)
		}
	case "echo", "printf", "write-output":
		words := command.Args()
		for len(words) > 0 && (slices.Contains([]string{"-n", "-e", "--"}, words[0]) || strings.HasPrefix(words[0], "%") && len(words) > 1) {
			words = words[1:]
		}
		return strings.ReplaceAll(strings.Join(words, " "), `\n`, "\n") + "\n"
	case "tee":
		for _, file := range operands {
			w.remember(file, feed{command.Input, programs})
		}
		return command.Input
	case "cat":
		if len(operands) > 0 {
			return w.written[path.Clean(operands[0])].text
		}
		return command.Input
	case "base64":
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(command.Input)) // not base64: no known output
		return string(decoded)
	case "which":
		return strings.Join(operands, "\n")
	case "pwd":
		return in.dir
	case "mktemp":
		if !slices.ContainsFunc(command.Args(), func(word string) bool { return word != "-d" && word != "--directory" }) {
			return Scratch
		}
	case "curl", "wget":
		w.noteDownload(command, programs)
	}
	return ""
}

func (w *walker) noteDownload(command *Command, programs []string) {
	args := command.Args()
	for i, word := range args {
		isOutputFlag := word == "--output" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.HasSuffix(strings.ToLower(word), "o")
		if strings.Contains(word, "://") {
			w.remember(path.Base(word), feed{programs: programs})
		} else if isOutputFlag && i+1 < len(args) {
			w.remember(args[i+1], feed{programs: programs})
		}
	}
}

// IsShell reports whether a program runs POSIX shell code.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "csh", "tcsh", "$shell"}, program)
}

// IsInterpreter reports whether a program runs code in another language.
func IsInterpreter(program string) bool {
	return slices.Contains([]string{"python", "node", "nodejs", "ruby", "perl", "php", "deno", "bun", "tsx", "osascript"}, strings.TrimRight(program, "0123456789."))
}

// unwrap walks the commands inside command, and reports whether it is one that has any.
func (w *walker) unwrap(command Command) (out feed, unwrapped bool) {
	program, args := command.Program(), command.Args()
	inside := &scope{dir: command.Dir, appended: command.Appended}
	switch {
	case program == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v"):
		return feed{text: strings.Join(args[1:], " ")}, true
	case IsShell(program), program == "su", program == "script", program == "source", program == ".":
		if code, given := flagValue(args, "c", "--command"); given {
			inside.feed = feed{command.Input, command.Piped}
			w.code(code, inside)
		} else if !slices.Contains(args, "-n") {
			w.code(command.Input, inside)
		}
	case program == "trap" && len(args) > 1, program == "alias" && len(args) > 0:
		w.code(args[0][strings.IndexByte(firstWord(args[0]), '=')+1:], &scope{})
	case program == "env" && len(args) > 1 && args[0] == "-S":
		w.code(strings.Join(args[1:], " "), inside)
	case program == "tmux", program == "screen":
		for _, word := range args {
			if strings.Contains(word, " ") {
				w.code(word, &scope{})
			}
		}
	case program == "git" && slices.Contains(args, "rebase"):
		if code, given := flagValue(args, "x", "--exec"); given {
			w.code(code, inside)
		}
	case program == "find", program == "fd", program == "fdfind":
		w.findActions(command)
	case IsInterpreter(program):
		w.interpreter(command)
	case program == "powershell", program == "pwsh", program == "cmd", program == "iex", program == "invoke-expression":
		w.windowsShell(command)
	default:
		return w.wrapped(command)
	}
	return feed{}, true
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

func (w *walker) code(text string, in *scope) {
	if text != "" {
		if strings.HasPrefix(text, "$") {
			w.evaluate(text)
		}
		w.source(text, in)
	}
}

// flagValue finds the word after a one-letter flag, which may end a cluster such as -lc.
func flagValue(args []string, letter, long string) (string, bool) {
	for i, word := range args {
		if value, attached := strings.CutPrefix(word, long+"="); attached {
			return value, true
		}
		if word == long || len(word) > 1 && len(word) < 7 && word[0] == '-' && word[1] != '-' && strings.Contains(word, letter) {
			if rest := skipOptions(args[i+1:]); len(rest) > 0 {
				return rest[0], true
			}
		}
	}
	return "", false
}

func skipOptions(words []string) []string {
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		words = words[1:]
	}
	return words
}

func (w *walker) wrapped(outer Command) (out feed, unwrapped bool) {
	how, words, found := findWrapper(outer.Normal())
	if !found {
		return feed{}, false
	}
	inner := outer
	inner.Words, inner.Reads, inner.Writes = words, nil, nil
	if how.elsewhere || outer.Program() == "env" && slices.ContainsFunc(outer.Args(), func(word string) bool { return word == "-C" || strings.HasPrefix(word, "--chdir") }) {
		inner.Dir = ""
	}
	if program := outer.Program(); program == "xargs" || program == "parallel" {
		inner.Words = slices.Concat(words, strings.Fields(outer.Input))
		inner.Appended, inner.Input, inner.Substituted, inner.Piped = true, "", slices.Concat(outer.Substituted, outer.Piped), nil
	}
	in := &scope{dir: inner.Dir, appended: inner.Appended, feed: feed{inner.Input, inner.Piped}}
	switch code, given := flagValue(outer.Args(), "c", "--command"); {
	case outer.Program() == "flock" && given:
		w.code(code, in)
	case len(words) == 0 && (how.code || outer.Program() == "sudo"):
		inner.Words = []string{"sh"} // it starts a shell, which reads standard input
		return w.run(inner, in), true
	case how.code:
		w.code(strings.Join(inner.Words, " "), in)
	case len(words) > 0:
		return w.run(inner, in), true
	}
	return feed{}, true
}

// findActions walks the commands of find's -exec and fd's -x.
func (w *walker) findActions(outer Command) {
	args := outer.Args()
	for i, word := range args {
		if !slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir", "-x", "-X", "--exec", "--exec-batch"}, word) {
			continue
		}
		words := args[i+1:]
		if end := slices.IndexFunc(words, func(word string) bool { return word == ";" || word == "+" }); end >= 0 {
			words = words[:end]
		}
		if name, given := wordAfter(args[:i], "-name"); given {
			words = append(slices.Clone(words), name)
		}
		w.run(Command{Words: words, Dir: outer.Dir, Appended: true}, &scope{})
	}
}

func wordAfter(words []string, flag string) (string, bool) {
	if at := slices.Index(words, flag); at >= 0 && at+1 < len(words) {
		return words[at+1], true
	}
	return "", false
}

// Code is the program text that an interpreter is given on its command line or standard input.
func (c *Command) Code() string {
	for _, flag := range []string{"-c", "-e", "-E", "--eval", "-p", "-r", "eval"} {
		if code, given := wordAfter(c.Args(), flag); given {
			return code
		}
	}
	if c.ReadsCode() {
		return c.Input
	}
	return ""
}

// ReadsCode reports whether a shell or an interpreter takes its program from standard input.
func (c *Command) ReadsCode() bool {
	args := c.Args()
	if _, inline := flagValue(args, "c", "--command"); inline || slices.Contains(args, "-n") {
		return false
	}
	if at := slices.IndexFunc(args, func(word string) bool { return word == "-" || word == "-s" || word == "/dev/stdin" || word == "--" }); at >= 0 {
		args = args[:at]
	}
	return len(skipFlags(args, "-o")) == 0
}

var shellOuts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:system|popen|execSync|exec|shell_exec|spawnSync|subprocess\.\w+)[ (]\s*(\[[^\]]*\]|f?"(?:[^"\\]|\\.)*"|f?'(?:[^'\\]|\\.)*')`)
})

// interpreter walks a module run with -m, and the commands that inline code hands to a shell.
func (w *walker) interpreter(outer Command) {
	args := outer.Args()
	if at := slices.Index(args, "-m"); at >= 0 && len(skipOptions(args[:at])) == 0 {
		w.run(Command{Words: args[at+1:], Dir: outer.Dir, Input: outer.Input}, &scope{})
		return
	}
	code := outer.Code()
	if code == "" {
		return
	}
	for _, match := range shellOuts().FindAllStringSubmatch(code, 20) {
		call := strings.TrimPrefix(match[1], "f")
		if call[0] == '[' {
			call = strings.ReplaceAll(call, ",", " ")
		}
		w.code(unescape(call[1:len(call)-1], `"'`), &scope{dir: outer.Dir})
	}
}
