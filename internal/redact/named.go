package redact

import "strings"

// findNamedValues finds assignments, keys of JSON and YAML, headers, query parameters and XML
// elements whose name says that the value is a credential.
func findNamedValues(text string, found []span) []span {
	for i := 0; i < len(text); i++ {
		separator := text[i]
		if separator != '=' && separator != ':' && separator != '>' && separator != ',' && separator != '(' {
			continue
		}
		name, nameStart := nameBefore(text, i)
		if name == "" || !opensValue(text, nameStart, i) {
			continue
		}
		from := i + 1
		if next := at(text, from); separator == ':' && next == '=' || separator == '=' && next == '>' {
			from++
		} else if next == separator {
			continue
		}
		start := scan(text, from, isBlank)
		spaced := start > from
		if separator == '=' && spaced && !isBlank(at(text, i-1)) {
			continue // an empty value, then another word
		}
		if separator == ':' && hasAnySuffix(strings.ToLower(name), "cookie") {
			found, i = findCookies(text, start, found)
			continue
		}
		h := hintOf(name)
		if strings.EqualFold(name, "value") {
			h = hintOfPairedName(text, nameStart)
		} else if h == noHint && separator == '=' && isQuote(at(text, start)) {
			h = hintOfTypedName(text, nameStart)
		}
		if h == noHint || name == "PASS" && separator == ':' { // the latter is a test's result
			continue
		}
		if separator == ':' && !spaced && at(text, nameStart-1) == ':' && !isQuote(at(text, start)) && strings.Contains(before(text, nameStart, 80), "arn:") {
			continue // the name of a resource
		}
		if strings.EqualFold(name, "pwd") && !spaced {
			h = passwordHint
		}
		value, quoted := valueAt(text, start)
		if !quoted && isScheme(text[value.start:value.end]) && at(text, value.end) == ' ' {
			value, _ = valueAt(text, value.end+1)
			spaced = false
		} else if scheme, _, cut := strings.Cut(text[value.start:value.end], " "); cut && isScheme(scheme) {
			value.start += len(scheme) + 1
		}
		if isCredential(text[value.start:value.end], h, quoted, spaced) {
			found, i = append(found, value), value.end-1
		}
	}
	return found
}

// nameBefore reads the name that ends before a separator, with or without quotes and brackets.
func nameBefore(text string, separator int) (name string, start int) {
	end := separator
	for limit := separator - 40; end > 0 && end > limit && (isBlank(text[end-1]) || isQuote(text[end-1]) || text[end-1] == '\\' || text[end-1] == ']'); {
		end--
	}
	start = scanBack(text, end, isName)
	return text[start:end], start
}

// opensValue rules out the commas and angle brackets that do not join a name to its value.
func opensValue(text string, nameStart, separator int) bool {
	switch text[separator] {
	case '>':
		return at(text, nameStart-1) == '<'
	case '(': // as in setPassword("...")
		return isQuote(at(text, separator+1)) && hasAnyPrefix(strings.ToLower(text[scanBack(text, separator, isWord):separator]), "set", "with", "password", "token", "apikey", "secret")
	case ',': // as in setenv("API_KEY", "...")
		return isQuote(at(text, nameStart-1)) && at(text, scanBack(text, nameStart-1, isBlank)-1) == '(' &&
			isQuote(at(text, scan(text, separator+1, isBlank))) && !strings.Contains(before(text, nameStart, 12), "get")
	}
	return true
}

// hintOfPairedName serves lists of the form "name: API_KEY", "value: ...".
func hintOfPairedName(text string, valueKey int) hint {
	end := scanBack(text, valueKey, func(c byte) bool { return isSpace(c) || isQuote(c) || c == ',' })
	start := scanBack(text, end, isName)
	if label := strings.TrimRight(before(text, start, 10), "\"' :="); hasAnySuffix(label, "name", "key") {
		return hintOf(text[start:end])
	}
	return noHint
}

// hintOfTypedName serves declarations in which a type stands between the name and the equals sign.
func hintOfTypedName(text string, typeStart int) hint {
	if kind := strings.ToLower(text[typeStart:scan(text, typeStart, isName)]); kind != "str" && kind != "string" {
		return noHint
	}
	end := scanBack(text, typeStart, func(c byte) bool { return isBlank(c) || c == ':' || c == '&' })
	return hintOf(text[scanBack(text, end, isName):end])
}

func isScheme(word string) bool {
	switch strings.ToLower(word) {
	case "bearer", "basic", "token", "bot", "apikey", "api-key", "ssws", "oauth", "negotiate", "ntlm", "key", "splunk":
		return true
	}
	return false
}

// maxValue bounds the search for a closing quote, which keeps the scan linear.
const maxValue = 8192

// valueAt reads a quoted value up to its closing quote, or a bare one up to a delimiter.
func valueAt(text string, start int) (value span, quoted bool) {
	text = text[:min(len(text), start+maxValue)]
	quote := start
	if at(text, quote) == '\\' {
		quote++ // a string inside a JSON string
	}
	if isQuote(at(text, quote)) {
		for end := quote + 1; end < len(text) && text[end] != '\n'; end++ {
			if strings.HasPrefix(text[end:], text[start:quote+1]) {
				return span{start: quote + 1, end: end}, true
			}
			if text[end] == '\\' {
				end++
			}
		}
		start = quote + 1
	}
	end := scan(text, start, func(c byte) bool { return !isSpace(c) && !isQuote(c) && !strings.ContainsRune(";&|<>,\\", rune(c)) })
	if strings.HasSuffix(text[start:end], "):") { // the end of a Python signature
		end--
	}
	for end > start && strings.ContainsRune(")]}", rune(text[end-1])) && !strings.ContainsAny(text[start:end], "([{") {
		end--
	}
	return span{start: start, end: end}, false
}

// findCookies hides the values of a Cookie or Set-Cookie header that could identify a session.
func findCookies(text string, start int, found []span) ([]span, int) {
	start = scan(text, start, isQuote)
	end := scan(text, start, func(c byte) bool { return c != '\n' && c != '\r' && !isQuote(c) })
	for pair := range strings.SplitSeq(text[start:end], ";") {
		name, value, _ := strings.Cut(pair, "=")
		value = value[:scan(value, 0, func(c byte) bool { return !isSpace(c) })]
		isAttribute := hasAnySuffix(strings.ToLower(name), "path", "domain", "expires", "max-age", "samesite")
		if len(value) >= 12 && !isAttribute && !isPlaceholder(value) {
			found = append(found, span{start: start + len(name) + 1, end: start + len(name) + 1 + len(value)})
		}
		start += len(pair) + 1
	}
	return found, end - 1
}

// findURLPasswords finds user:password@ in URLs and in Go's MySQL addresses.
func findURLPasswords(text string, found []span) []span {
	isUserinfo := func(c byte) bool { return !isSpace(c) && !isQuote(c) && c != '/' && c != '<' && c != '>' && c != '`' }
	hide := func(start, end int) {
		user, password, hasPassword := strings.Cut(text[start:end], ":")
		if hasPassword && len(password) > 2 && !isPlaceholder(password) {
			found = append(found, span{start: start + len(user) + 1, end: end})
		} else if len(user) >= 20 && count(user, isDigit) > 0 && all(user, isWord) {
			found = append(found, span{start: start, end: start + len(user)})
		}
	}
	for scheme := range occurrences(text, "://") {
		start := scheme + len("://")
		if host := strings.LastIndexByte(text[start:scan(text, start, isUserinfo)], '@'); host > 0 {
			hide(start, start+host)
		}
	}
	for _, network := range []string{"@tcp(", "@unix("} {
		for end := range occurrences(text, network) {
			hide(scanBack(text, end, func(c byte) bool { return isUserinfo(c) && c != '=' && c != '(' }), end)
		}
	}
	return found
}
