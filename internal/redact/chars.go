package redact

import (
	"iter"
	"strings"
)

func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isUpper(c byte) bool  { return c >= 'A' && c <= 'Z' }
func isLower(c byte) bool  { return c >= 'a' && c <= 'z' }
func isLetter(c byte) bool { return isUpper(c) || isLower(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isSpace(c byte) bool  { return isBlank(c) || c == '\n' || c == '\r' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' }
func isWord(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isName(c byte) bool   { return isWord(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }

// scan returns the end of the run of matching bytes that starts at from.
func scan(text string, from int, matches func(byte) bool) int {
	for from < len(text) && matches(text[from]) {
		from++
	}
	return from
}

// scanBack returns the start of the run of matching bytes that ends at from.
func scanBack(text string, from int, matches func(byte) bool) int {
	for from > 0 && matches(text[from-1]) {
		from--
	}
	return from
}

func all(text string, matches func(byte) bool) bool { return scan(text, 0, matches) == len(text) }

func count(text string, matches func(byte) bool) (n int) {
	for i := range len(text) {
		if matches(text[i]) {
			n++
		}
	}
	return n
}

// at is text[i], or 0 outside the text.
func at(text string, i int) byte {
	if i < 0 || i >= len(text) {
		return 0
	}
	return text[i]
}

// before is the last n bytes that precede position i, within its line and in lower case.
func before(text string, i, n int) string {
	lead := text[max(0, i-n):i]
	return strings.ToLower(lead[strings.LastIndexByte(lead, '\n')+1:])
}

func occurrences(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			distance := strings.Index(text[from:], part)
			if from += distance; distance < 0 || !yield(from) {
				return
			}
		}
	}
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}

func hasAnySuffix(text string, suffixes ...string) bool {
	for _, suffix := range suffixes {
		if strings.HasSuffix(text, suffix) {
			return true
		}
	}
	return false
}

func containsAny(text string, parts ...string) bool {
	for _, part := range parts {
		if strings.Contains(text, part) {
			return true
		}
	}
	return false
}
