package shell

import (
	"encoding/base64"
	"slices"
	"strings"
)

// isWindowsCommand recognises cmdlets and the built-ins of cmd, whose lines follow other quoting rules.
func isWindowsCommand(command Command) bool {
	verb, _, dashed := strings.Cut(command.Program(), "-")
	if dashed {
		return slices.Contains([]string{"get", "set", "remove", "invoke", "foreach", "where", "start", "copy", "move", "add", "out", "clear", "new", "select"}, verb)
	}
	if slices.ContainsFunc(command.Args(), func(word string) bool {
		return strings.Contains(word, "%USERPROFILE%") || strings.Contains(word, "%APPDATA%")
	}) {
		return true
	}
	return slices.Contains([]string{"type", "copy", "iex", "irm", "iwr", "gci", "gc", "del", "rd", "ri", "erase"}, verb)
}

// windowsShell walks the code given to PowerShell or cmd.
func (w *walker) windowsShell(outer Command) {
	args := outer.Args()
	for i, word := range args {
		switch strings.ToLower(word) {
		case "-c", "-command", "/c", "//c", "/k":
			w.loose(strings.Join(args[i+1:], " "), &scope{})
			return
		case "-e", "-ec", "-enc", "-encodedcommand":
			// The code is UTF-16, in which ASCII is every other byte.
			decoded, _ := base64.StdEncoding.DecodeString(strings.Join(args[i+1:], ""))
			w.loose(strings.ReplaceAll(string(decoded), "\x00", ""), &scope{})
			return
		}
	}
	w.loose(strings.Join(skipOptions(args), " ")+"\n"+outer.Input, &scope{})
}

// loose splits code at operators and brackets outside quotes. That is how PowerShell and cmd lines
// are read, and the best that can be done for shell code that does not parse.
func (w *walker) loose(code string, in *scope) {
	var words, piped []string
	var word strings.Builder
	var quote rune
	inWord, lineStart := false, len(w.script.Commands)
	endWord := func() {
		if inWord {
			words = append(words, word.String())
		}
		word.Reset()
		inWord = false
	}
	for _, c := range code + "\n" {
		switch {
		case quote != 0 && c != quote:
			word.WriteRune(c)
		case c == '"' || c == '\'':
			quote, inWord = quote^c, true
		case c == ' ' || c == '\t' || c == '\r':
			endWord()
		case strings.ContainsRune(";\n|&(){}`", c):
			endWord()
			piped = w.looseCommand(words, piped, in)
			if words = nil; c == ';' || c == '\n' || c == '&' {
				w.shareSources(lineStart, piped)
				piped, lineStart = nil, len(w.script.Commands)
			}
		default:
			word.WriteRune(c)
			inWord = true
		}
	}
	endWord()
	w.looseCommand(words, piped, in)
}

func (w *walker) looseCommand(words, piped []string, in *scope) []string {
	// cmd's "if [not] exist PATH" stands before a command on the same line.
	if at := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "exist") }); at > 0 && at < 3 && strings.EqualFold(words[0], "if") {
		words = words[min(at+2, len(words)):]
	}
	for len(words) > 0 && (slices.Contains([]string{"if", "then", "else", "do", "!", "=", "$"}, words[0]) || isAssignment(words[0]) || len(words) > 1 && words[1] == "=") {
		words = words[1:]
	}
	if len(words) == 0 {
		return piped
	}
	return w.run(Command{Words: words, Piped: piped, Appended: len(piped) > 0}, in).programs
}

// shareSources serves iex (irm ...), where the source comes after the command that it feeds.
func (w *walker) shareSources(from int, programs []string) {
	for i := from; i < len(w.script.Commands); i++ {
		if command := &w.script.Commands[i]; len(command.Words) == 1 {
			command.Substituted = programs
		}
	}
}
