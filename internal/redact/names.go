package redact

import (
	"encoding/base64"
	"strings"
)

// hint is how strongly a name suggests that its value is a credential.
type hint int

const (
	noHint hint = iota
	// weakHint names, such as "key", hide only a value that looks generated.
	weakHint
	// tokenHint names hide any value that is not plainly a word, a number or code.
	tokenHint
	// passwordHint names hide words and numbers too, since people choose those.
	passwordHint
)

// nameWords splits DB_PASSWORD, clientSecret and x-api-key alike.
func nameWords(name string) []string {
	var words []string
	start := 0
	for i := 0; i <= len(name); i++ {
		c := at(name, i)
		hump := isUpper(c) && (isLower(at(name, i-1)) || isLower(at(name, i+1)))
		if isLetter(c) && !hump {
			continue
		}
		if i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if start = i; !hump {
			start++
		}
	}
	return words
}

// mayHint is a quick test that spares most names from being split.
func mayHint(name string) bool {
	for i := 0; i+1 < len(name); i++ {
		switch string([]byte{name[i] | 0x20, name[i+1] | 0x20}) {
		case "pa", "pw", "se", "to", "ke", "au", "cr", "si", "co", "jw", "be", "sa", "mn", "pi", "ot", "ho", "li", "pe", "ps":
			return true
		}
	}
	return false
}

func hintOf(name string) hint {
	if len(name) > 100 || !mayHint(name) {
		return noHint
	}
	words := nameWords(name)
	// What follows the telling word must leave it a credential: TOKEN_PROD is one, TOKEN_FILE is not.
	for len(words) > 1 && isQualifier(words[len(words)-1]) {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return noHint
	}
	last, previous := words[len(words)-1], ""
	if len(words) > 1 {
		previous = words[len(words)-2]
	}
	switch {
	case hasAnySuffix(last, "password", "passwd", "passphrase", "passcode", "storepass", "keypass", "requirepass", "masterauth", "sshpass"),
		last == "mnemonic", last == "psk", last == "phrase" && containsAny(previous, "pass", "seed", "recovery"),
		previous != "" && !containsAny(previous, "old", "first", "second", "render", "should", "tests") && (last == "pass" || last == "pwd" || last == "pw"):
		return passwordHint
	case hasAnySuffix(last, "token"):
		if containsAny(previous+last, "page", "next", "continuation", "cursor", "sync", "cancel", "idempotency", "eos", "bos", "pad", "unk", "start", "end") {
			return noHint
		}
		return tokenHint
	case hasAnySuffix(last, "secret", "apikey", "accesskey", "secretkey", "privatekey", "authorization", "credential", "credentials"),
		last == "jwt", last == "bearer", last == "pat", last == "pwd", last == "pass", last == "creds", last == "pepper":
		return tokenHint
	case last == "key", last == "keys":
		return hintOfKey(previous)
	case last == "auth", last == "sig", last == "signature", last == "salt", last == "sid", last == "otp", last == "secrets",
		last == "code" && (previous == "" || previous == "auth"), hasAnySuffix(last, "sessid", "sessionid") && previous == "":
		return weakHint
	}
	return noHint
}

func hintOfKey(kind string) hint {
	switch kind {
	case "api", "access", "secret", "private", "account", "auth", "signing", "sign", "encryption", "master", "license", "licence",
		"app", "application", "subscription", "admin", "client", "service", "role", "session", "shared", "deploy", "consumer", "write", "hmac":
		return tokenHint
	case "public", "pub", "host", "cache", "primary", "foreign", "sort", "partition", "idempotency", "dedup", "object", "row", "lock",
		"gpg", "recv", "site", "publishable", "restore", "data", "project", "websocket", "socket", "kms", "range", "hash":
		return noHint
	}
	return weakHint
}

func isQualifier(word string) bool {
	switch word {
	case "value", "base", "data", "b", "hex", "raw", "plain", "string", "str", "prod", "production", "staging", "dev", "test", "live",
		"old", "new", "v", "confirmation", "confirm", "ro", "rw":
		return true
	}
	return false
}

// isCredential judges a value by the hint of its name. An unquoted one may be code.
func isCredential(value string, h hint, quoted, spaced bool) bool {
	if h == noHint || len(value) < 3 || isPlaceholder(value) {
		return false
	}
	hasDigit := count(value, isDigit) > 0
	if h == weakHint {
		return len(value) >= 16 && !strings.ContainsAny(value, " \t(") && (hasDigit && (all(value, isHex) || isGUID(value) || looksRandom(value)) || isEncodedLogin(value))
	}
	if isPath(value) || strings.Contains(value, "://") || !quoted && isCode(value) {
		return false
	}
	if h == tokenHint {
		return len(value) >= 8 && !all(value, isDigit) && !strings.Contains(value, " ") &&
			(hasDigit && !isDashedName(value) || looksRandom(value) || !isWordy(value) || !spaced && !isDashedName(value))
	}
	if quoted {
		return !isSentence(value)
	}
	// After "password: " or "password = ", a bare word is more often prose, a type or a variable.
	return !spaced || hasDigit || !isWordy(value) || all(value, isLower) && !isCommonWord(value)
}

func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	switch lower {
	case "true", "false", "null", "nil", "none", "undefined", "yes", "off", "required", "optional", "include", "omit", "same-origin", "inherit", "write", "read", "password", "token", "secret":
		return true
	}
	reference := value[0] == '$' && (isLetter(value[1]) || strings.ContainsRune("_{(", rune(value[1])))
	return reference || strings.Trim(lower, "x*.•#-_") == "" || containsAny(value, "$(", "`", "${", "{{", "<(") ||
		hasAnyPrefix(lower, "<", "{", "[", "%", "(", "!ref", "!sub", "your", "my-", "my_", "insert", "replace", "example", "placeholder", "todo", "env:", "os.environ", "process.env") ||
		hasAnySuffix(lower, "...", "…", "xxxx", "****", "_here", "-here")
}

func isPath(value string) bool {
	return hasAnyPrefix(value, "/", "./", "../", "~/", `C:\`, "@") && !looksRandom(value) ||
		hasAnySuffix(value, ".pem", ".key", ".json", ".txt", ".pub", ".p12", ".yaml", ".yml", ".go", ".ts", ".js", ".py")
}

// isCode recognises calls, lookups and dotted names.
func isCode(value string) bool {
	value = strings.TrimLeft(value, "&*!")
	end := scan(value, 0, func(c byte) bool { return isAlnum(c) || c == '_' || c == '.' || c == '?' })
	head := value[:end]
	if !isLetter(at(head, 0)) || looksRandom(head) {
		return false
	}
	next := at(value, end)
	return next == '(' || next == '[' || next == '<' || next == '{' || strings.HasPrefix(value[end:], "::") ||
		strings.Contains(head, ".") && count(head, isDigit) <= 2 && end >= len(value)-1 && isLetter(at(head, strings.LastIndexByte(head, '.')+1))
}

// isWordy reports whether value has only what identifiers and words have.
func isWordy(value string) bool { return all(strings.TrimRight(value, ".!?:"), isName) }

// isDashedName recognises names such as shop-db-credentials, tls_cert_v2 and NPM_TOKEN.
func isDashedName(value string) bool {
	parts := strings.FieldsFunc(value, func(c rune) bool { return c == '-' || c == '_' || c == '/' || c == '.' })
	for _, part := range parts {
		letters := strings.TrimRight(part, "0123456789")
		if len(part)-len(letters) > 2 || !all(letters, isLower) && !all(letters, isUpper) || len(part) > 14 {
			return false
		}
	}
	return len(parts) > 1
}

// isSentence tells a label or a message from a passphrase.
func isSentence(value string) bool {
	lower := strings.ToLower(value)
	return strings.Contains(value, " ") && containsAny(" "+lower+" ", "password", " is ", " the ", " must ", " your ", " not ", " a ", " to ")
}

const commonWords = " string str text bool boolean int number any bytes varchar char the not must invalid incorrect wrong missing empty " +
	"expired changed reset updated failed denied too should cannot please enter hidden unset set new pwd passwd pass value input hashed await " +
	"authentication permission command unknown function async self this "

func isCommonWord(word string) bool { return strings.Contains(commonWords, " "+word+" ") }

func isGUID(value string) bool {
	return len(value) == 36 && strings.Count(value, "-") == 4 && value[8] == '-' && count(value, isHex) == 32
}

// isEncodedLogin recognises user:password in base64, as registries' config files hold it.
func isEncodedLogin(value string) bool {
	decoded, err := base64.StdEncoding.DecodeString(value)
	return err == nil && strings.Contains(string(decoded), ":") && all(string(decoded), func(c byte) bool { return c > ' ' && c < 0x7f })
}
