package redact

import (
	"slices"
	"strings"
)

// shortFlags lists the commands whose one-letter flags take a password. Elsewhere -p is a port or "parents".
var shortFlags = map[string][]string{
	"-p": {"sshpass", " login", "mongo", "twine", "mosquitto_", "nuget", "rabbitmqadmin", "cqlsh", "neo4j", "cypher-shell", "influx", "add-generic-password", "unlock-keychain"},
	"-P": {"sqlcmd", "bcp ", "zip ", "ipmitool", "mosquitto_", "security import"},
	"-a": {"redis-cli", "valkey-cli"},
	"-w": {"ldap", "add-generic-password"},
	"-k": {"nuget", "openssl enc", "openssl aes"},
	"-b": {"secret set"},
}

// findArguments finds credentials that follow a flag or a keyword, with only blanks between.
func findArguments(text string, found []span) []span {
	for end := 0; end < len(text); {
		start := scan(text, end, func(c byte) bool { return !isName(c) })
		end = scan(text, start, isName)
		word, next := text[start:end], scan(text, end, isBlank)
		if len(word) < 2 {
			continue
		}
		switch {
		case len(word) >= 4 && (at(text, end) == '(' || at(text, end) == '=' && at(text, end+1) == '('):
			found = findLoginCall(text, word, end, found)
		case word == "echo", word == "printf":
			found = findPipedPassword(text, next, found)
		case word == "sqlplus", word == "expdp", word == "impdp", word == "sqlldr", word == "rman":
			found = findOracleLogin(text, next, found)
		}
		if word[0] == '-' && isBlank(at(text, start-1)) {
			if word[1] == 'p' && !isBlank(at(text, start+2)) && containsAny(commandBefore(text, start), "mysql", "mariadb", "7z ", "rar ") {
				found = appendArgument(found, text, start+2, passwordHint)
				continue
			}
			if containsAny(" "+word+" ", " -u ", " -U ", " --user ", " --proxy-user ", " --auth ", " -a ") {
				found = findUserPassword(text, start, scan(text, end, func(c byte) bool { return isBlank(c) || c == '=' }), found)
			}
		}
		if next > end && at(text, next) != '-' && at(text, next) != '=' && at(text, next) != ':' {
			found = appendArgument(found, text, next, hintOfWord(text, word, start, next))
		}
	}
	return found
}

func hintOfWord(text, word string, start, next int) hint {
	switch {
	case len(word) == 2 && word[0] == '-', word == "--body":
		if containsAny(commandBefore(text, start), shortFlags[strings.Replace(word, "--body", "-b", 1)]...) {
			return passwordHint
		}
		return noHint
	case word[0] == '-':
		if containsAny(word, "-no-", "-ask-", "-use-", "-with-", "-skip-") || hasAnyPrefix(text[next:], "id=", "source=", "type=") {
			return noHint
		}
		return hintOf(word)
	case word == "ConvertTo-SecureString":
		return passwordHint
	case word == "Bearer" || word == "bearer":
		return tokenHint
	case word == "BY" || word == "by":
		if isQuote(at(text, next)) && strings.Contains(before(text, start, 48), "identified") {
			return passwordHint
		}
		return noHint
	case word == "is" || word == "to": // "the password is ..."
		end := scanBack(text, start, isBlank)
		return hintInProse(text, hintOf(text[scanBack(text, end, isName):end]), next)
	}
	h := hintOf(word)
	if h == passwordHint && isQuote(at(text, next)) && word == "PASSWORD" {
		return h
	}
	// Settings of the form "name value": Dockerfiles, .netrc, redis.conf and `config set`.
	if h > weakHint && (word == "requirepass" || containsAny(before(text, start, 48), "machine ", "login ") && word == "password" ||
		hasAnySuffix(before(text, start, 8), "env ", "set ", "setx ", "set -x ", "/:")) && !isDashedName(text[next:scan(text, next, isName)]) {
		return h
	}
	return hintInProse(text, h, next)
}

// hintInProse lets a telling word in a sentence count only before something that no sentence has.
func hintInProse(text string, h hint, next int) hint {
	if h <= weakHint {
		return noHint
	}
	value, _ := valueAt(text, next)
	word := strings.TrimRight(text[value.start:value.end], ".")
	if h == passwordHint && len(word) >= 6 && count(word, isDigit) > 0 && count(word, isLetter) > 2 && !isDashedName(word) && !containsAny(word, " ", "(", "sha", "md5", "base64", "argon", "pbkdf") {
		return h
	}
	return weakHint
}

// commandBefore is the part of the current command that precedes position i.
func commandBefore(text string, i int) string {
	lead := strings.ToLower(strings.ReplaceAll(text[max(0, i-240):i], "\\\n", " "))
	return lead[strings.LastIndexAny(lead, ";|&\n")+1:]
}

func appendArgument(found []span, text string, start int, h hint) []span {
	if h == noHint {
		return found
	}
	value, quoted := valueAt(text, start)
	if strings.HasPrefix(text[value.start:value.end], "pass:") { // as OpenSSL spells it
		value.start += len("pass:")
	}
	if isCredential(text[value.start:value.end], h, quoted, h == tokenHint) {
		return append(found, value)
	}
	return found
}

// findUserPassword finds the password in curl's -u user:password and its like.
func findUserPassword(text string, flag, start int, found []span) []span {
	words := strings.Fields(commandBefore(text, flag))
	if !slices.ContainsFunc(words, func(word string) bool { return hasAnySuffix(word, "curl", "curl.exe", "http", "https", "xh", "lftp") }) {
		return found
	}
	value, _ := valueAt(text, start)
	if user, password, _ := strings.Cut(text[value.start:value.end], ":"); len(password) > 2 && !isPlaceholder(password) {
		return append(found, span{start: value.start + len(user) + 1, end: value.end})
	}
	return found
}

// findLoginCall finds the password of calls such as BasicAuth("user", "password"): their last argument.
func findLoginCall(text, name string, end int, found []span) []span {
	if !hasAnySuffix(strings.ToLower(name), "auth", "login", "credential", "credentials", "getconnection", "authenticate") {
		return found
	}
	rest := text[end:min(len(text), end+400)]
	closing := strings.IndexByte(rest, ')')
	comma := strings.LastIndexByte(rest[:max(0, closing)], ',')
	if start := scan(text, end+comma+1, isBlank); comma > 0 && isQuote(at(text, start)) {
		return appendArgument(found, text, start, passwordHint)
	}
	return found
}

// findPipedPassword finds what is echoed into a command that reads a password from its input.
func findPipedPassword(text string, start int, found []span) []span {
	if hasAnyPrefix(text[start:], "-n ", "%s ") {
		start += 3
	}
	line := firstOf(text[start:min(len(text), start+400)], "\n")
	if _, reader, piped := strings.Cut(line, "|"); piped && containsAny(reader, "-password-stdin", "sudo -S", "chpasswd", "--with-token", "secret put", "--passphrase-fd") {
		return appendArgument(found, text, start, passwordHint)
	}
	return found
}

// findOracleLogin finds the password in user/password@database, which Oracle's tools take.
func findOracleLogin(text string, start int, found []span) []span {
	for word := range strings.SplitSeq(firstOf(text[start:min(len(text), start+200)], "\n"), " ") {
		user, rest, _ := strings.Cut(word, "/")
		if end := strings.LastIndexByte(rest, '@'); end > 2 && user != "" && !isPlaceholder(rest[:end]) {
			return append(found, span{start: start + len(user) + 1, end: start + len(user) + 1 + end})
		}
		start += len(word) + 1
	}
	return found
}
