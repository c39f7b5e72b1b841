package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Which characters a backslash escapes.
const (
	anyEscape    = "any"
	quotedEscape = "$`\"\\\n"
	noEscape     = ""
)

// maxWordBytes keeps a variable that doubles itself from filling memory.
const maxWordBytes = 2 * MaxBytes

// Scratch stands for the folder or file that mktemp would make.
const Scratch = "/tmp/mktemp"

func heredocEscapes(delimiter *syntax.Word) string {
	if literal := delimiter.Lit(); literal == "" || strings.Contains(literal, `\`) {
		return noEscape
	}
	return "$`\\\n"
}

// expand gives a word's value as far as it is known, and walks the commands inside it.
func (w *walker) expand(word *syntax.Word, in *scope) feed {
	value := w.expandParts(word.Parts, in, anyEscape)
	if first, isLiteral := word.Parts[0].(*syntax.Lit); isLiteral && w.variables["HOME"] != "" {
		if first.Value == "~" || strings.HasPrefix(first.Value, "~/") {
			value.text = w.variables["HOME"] + value.text[1:]
		}
	}
	return value
}

func (w *walker) expandParts(parts []syntax.WordPart, in *scope, escapes string) (value feed) {
	var text strings.Builder
	for _, part := range parts {
		piece := w.expandPart(part, in, escapes)
		if text.Len()+len(piece.text) > maxWordBytes {
			w.script.OverLimit = true
			break
		}
		text.WriteString(piece.text)
		value.programs = append(value.programs, piece.programs...)
	}
	value.text, value.programs = text.String(), distinct(value.programs)
	return value
}

func distinct(names []string) []string {
	if len(names) < 2 {
		return names
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func (w *walker) expandPart(part syntax.WordPart, in *scope, escapes string) feed {
	switch part := part.(type) {
	case *syntax.Lit:
		return feed{text: unescape(part.Value, escapes)}
	case *syntax.SglQuoted:
		if decoded, err := strconv.Unquote(`"` + strings.NewReplacer(`"`, `\"`, `\'`, `'`).Replace(part.Value) + `"`); part.Dollar && err == nil {
			return feed{text: decoded}
		}
		return feed{text: part.Value}
	case *syntax.DblQuoted:
		return w.expandParts(part.Parts, in, quotedEscape)
	case *syntax.ParamExp:
		return w.parameter(part, in)
	case *syntax.CmdSubst:
		out := w.list(part.Stmts, &scope{dir: in.dir})
		if out.text = strings.TrimRight(out.text, "\n"); out.text == "" {
			out.text = "$(…)"
		}
		return out
	case *syntax.ProcSubst:
		out := w.list(part.Stmts, &scope{dir: in.dir})
		name := "/dev/fd/" + strconv.Itoa(len(w.script.Commands))
		w.remember(name, out)
		return feed{name, out.programs}
	}
	w.nested(part, in, &feed{})
	return feed{text: "$…"}
}

func (w *walker) parameter(parameter *syntax.ParamExp, in *scope) feed {
	w.nested(parameter, in, &feed{})
	if parameter.Param == nil {
		return feed{text: "$…"}
	}
	name := parameter.Param.Value
	value, known := w.variables[name]
	if name == "PWD" {
		value, known = in.dir, in.dir != ""
	}
	// ${NAME:-default} and ${NAME:?message} are NAME itself when that is set.
	changes := parameter.Excl || parameter.Length || parameter.Index != nil || parameter.Slice != nil || parameter.Repl != nil ||
		parameter.Exp != nil && (value == "" || parameter.Exp.Op != syntax.DefaultUnsetOrNull && parameter.Exp.Op != syntax.ErrorUnsetOrNull)
	if !known || changes {
		value = "$" + name
	}
	return feed{value, w.written["$"+name].programs}
}

// isBareExpansion reports whether the shell splits the word's value into several words.
func isBareExpansion(word *syntax.Word) bool {
	switch word.Parts[0].(type) {
	case *syntax.ParamExp, *syntax.CmdSubst:
		return len(word.Parts) == 1
	}
	return false
}

func unescape(text, escapes string) string {
	if escapes == noEscape || !strings.Contains(text, `\`) {
		return text
	}
	var plain strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapes == anyEscape || strings.IndexByte(escapes, text[i+1]) >= 0) {
			i++
		}
		plain.WriteByte(text[i])
	}
	return plain.String()
}
