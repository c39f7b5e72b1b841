package redact

import "strings"

// tokenPrefixes start the credentials of well-known services. One that is missing here is still
// found if it is random enough; the list matters for those that are short, hexadecimal or in one case.
var tokenPrefixes = []string{
	"sk-", "sk_", "rk_live_", "rk_test_", "whsec_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "glrt-", "gldt-", "glptt-",
	"xoxa-", "xoxb-", "xoxc-", "xoxe", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AIza", "ya29.", "GOCSPX-", "hf_", "npm_", "pypi-", "SG.", "dop_v1_", "doo_v1_", "dor_v1_",
	"shpat_", "shpca_", "shppa_", "shpss_", "sq0atp-", "sq0csp-", "dapi", "dckr_pat_", "lin_api_", "ntn_", "secret_", "gsk_", "xai-", "pplx-", "r8_",
	"nvapi-", "tskey-", "hvs.", "hvb.", "sbp_", "sb_secret_", "pul-", "PMAK-", "NRAK-", "glsa_", "glc_", "sntrys_", "sntryu_", "rubygems_", "xkeysib-", "key-",
	"AGE-SECRET-KEY-", "pscale_tkn_", "pscale_pw_", "dp.pt.", "dp.st.", "figd_", "ATATT", "ATBB", "lsv2_", "tvly-", "fc-", "pcsk_", "re_", "rnd_", "nfp_",
	"CCIPAT_", "bkua_", "HRKU-", "phx_", "pat-na1-", "pat-eu1-", "ops_", "fm2_", "fo1_", "csk-", "sgp_", "tfp_", "shippo_", "EZAK", "CLOJARS_", "sha256~",
}

// identifierPrefixes start random strings that are not secret.
var identifierPrefixes = []string{
	"msg_", "req_", "toolu_", "srvtoolu_", "call_", "resp_", "chatcmpl-", "cmpl-", "fc_", "rs_", "thread_", "run_", "asst_", "file-", "file_", "org-", "org_", "proj_",
	"user_", "usr_", "cus_", "ch_", "pi_", "pm_", "sub_", "evt_", "in_", "price_", "prod_", "acct_", "txn_", "cs_", "pk_", "dpl_", "prj_", "team_", "PR_", "I_kw", "MDQ6", "MDEw", "R_kg",
	"sha1-", "sha256-", "sha384-", "sha512-", "AAAAB3Nza", "AAAAC3Nza", "AAAAE2Vj", "iVBORw0", "R0lGOD", "/9j/", "Qm", "age1", "bafy",
}

const minToken = 20

// findTokens finds credentials that nothing but their own shape gives away.
func findTokens(text string, found []span) []span {
	inToken := func(c byte) bool { return isName(c) || c == '+' || c == '/' || c == '~' }
	for end := 0; end < len(text); {
		start := scan(text, end, func(c byte) bool { return !inToken(c) })
		end = scan(text, start, inToken)
		if lead := at(text, start-1); end > start && (lead == '\\' || (lead == '\n' || start == 0) && (text[start] == '+' || text[start] == '-')) {
			start++ // the letter of an escape such as \n, or the mark of a diff
		}
		if end-start >= minToken {
			found = findInRun(text, start, end, found)
		}
	}
	return found
}

// findInRun looks at a run as a whole, which may be base64, and then at each part of it as a path.
func findInRun(text string, start, end int, found []span) []span {
	for end > start && text[end-1] == '.' {
		end--
	}
	run, lead := text[start:end], before(text, start, 40)
	padded := span{start: start, end: scan(text, end, func(c byte) bool { return c == '=' })}
	if !isAlnum(at(text, padded.end)) {
		end = padded.end
	}
	// A known prefix is enough; mere randomness is not, where something marks the string as public.
	isPublic := hasAnyPrefix(run, identifierPrefixes...) && !strings.Contains(run, "_secret_") || isLabelledPublic(lead) || inPublicBlock(text, start)
	isURL := strings.HasPrefix(run, "//")
	if !isPublic && !isURL && strings.Contains(run, "/") && !strings.ContainsAny(run, ".-_") && len(run) >= 32 && looksRandom(run) && !hasWordSegments(run) {
		return append(found, span{start: start, end: end})
	}
	isWebhook := containsAny(run, "hooks.slack.com/", "/webhooks/", "/webhook/", "hooks.zapier.com/")
	for from := start; from < end; {
		to := from + len(firstOf(text[from:end], "/"))
		part := text[from:to]
		switch {
		case hasTokenPrefix(part), isJWT(part):
			return append(found, span{start: from, end: scan(text, end, func(c byte) bool { return isWord(c) || c == '=' })})
		case isWebhook && to == end && len(part) >= minToken,
			!isPublic && !isURL && (from == start && !strings.Contains(text[to:end], ".") || len(part) >= 40 && run[0] != '/') && isRandomToken(part):
			found = append(found, span{start: from, end: to})
		}
		from = to + 1
	}
	return found
}

func firstOf(text, separator string) string {
	first, _, _ := strings.Cut(text, separator)
	return first
}

func hasTokenPrefix(part string) bool {
	if len(part) < minToken {
		return false
	}
	if hasAnyPrefix(part, "AKIA", "ASIA", "ABIA", "ACCA", "LTAI") {
		return len(part) <= 24 && all(part, isAlnum)
	}
	// Twilio and Mailchimp keys are plain hexadecimal but for a mark.
	if len(part) == 34 && part[:2] == "SK" && all(part[2:], isHex) || len(part) > 35 && part[32:35] == "-us" && all(part[:32], isHex) {
		return true
	}
	for _, prefix := range tokenPrefixes {
		if body, found := strings.CutPrefix(part, prefix); found && len(body) >= 16 && !isPlaceholder(body) {
			inBothCases := min(count(body, isUpper), count(body, isLower))*6 >= len(body)
			return looksRandom(body) || inBothCases && (len(prefix) > 4 && prefix != "secret_" || len(body) >= 30 && all(body, isAlnum)) || longestMixedRun(body) >= 16 || len(body) >= 36 && isGUID(body[len(body)-36:])
		}
	}
	return false
}

// longestMixedRun is the length of the longest stretch of letters and digits that has some of each.
func longestMixedRun(text string) (longest int) {
	for run := range strings.FieldsFuncSeq(text, func(c rune) bool { return c > 127 || !isAlnum(byte(c)) }) {
		if digits := count(run, isDigit); digits > 1 && digits < len(run) {
			longest = max(longest, len(run))
		}
	}
	return longest
}

func isJWT(part string) bool {
	return strings.HasPrefix(part, "eyJ") && strings.Count(part, ".") >= 2 && len(part) >= 40
}

// isRandomToken accepts an unknown service's key: long, random, and not the name of a file.
func isRandomToken(part string) bool {
	if dot := strings.LastIndexByte(part, '.'); dot >= 0 && len(part)-dot <= 6 {
		return false
	}
	body := part
	// A short word and a separator, as in acme_live_..., are a vendor's mark rather than part of the randomness.
	for marks := 0; marks < 3; marks++ {
		word := scan(body, 0, isLower)
		if next := at(body, word); word < 2 || word > 12 || next != '_' && next != '-' && next != '.' {
			break
		}
		body = body[word+1:]
	}
	if mark := part[:len(part)-len(body)]; containsAny(mark, "key", "tok", "secret", "live", "api", "pat_") && strings.Contains(mark, "_") && longestMixedRun(body) >= 24 {
		return true
	}
	return (len(body) >= 30 || len(body) >= 24 && body != part) && looksRandom(body)
}

// looksRandom tells generated text in both cases from identifiers. In an identifier most lower-case
// letters stand in words; in random text the runs are short, and the few long ones have no vowels.
func looksRandom(text string) bool {
	lower, upper := count(text, isLower), count(text, isUpper)
	if len(text) < 16 || lower*8 < len(text) || upper*8 < len(text) {
		return false
	}
	inWords := 0
	for end := 0; end < len(text); {
		start := scan(text, end, func(c byte) bool { return !isLower(c) })
		end = scan(text, start, isLower)
		word := text[max(0, start-1):end]
		if vowels := count(word, func(c byte) bool { return strings.IndexByte("aeiouy", c|0x20) >= 0 }); end-start >= 2 && vowels*5 >= len(word) {
			if inWords += end - start; end-start > 2 {
				inWords++
			} else {
				inWords--
			}
		}
	}
	return inWords*100 < (lower+upper+count(text, isDigit))*48
}

func hasWordSegments(path string) bool {
	words := 0
	for segment := range strings.SplitSeq(path, "/") {
		if len(segment) >= 3 && all(segment[1:], isLower) {
			words++
		}
	}
	return words >= 2
}

// isLabelledPublic reports whether the words just before a random string call it an id, a digest or data.
func isLabelledPublic(lead string) bool {
	label := strings.TrimRight(lead, " \t\"'\\:=,(")
	if len(label) == len(lead) {
		return hasAnySuffix(lead, "$", "@", "#")
	}
	return hasAnySuffix(label, "h1", "base64", "sha1", "sha256", "sha384", "sha512", "md5", "hash", "digest", "checksum", "integrity", "etag", "w/", "fingerprint",
		"nonce", "cursor", "after", "pagetoken", "page_token", "nexttoken", "next_token", "continuationtoken", "revision", "version", "challenge", "state",
		"public key", "public_key", "publickey", "public-key", "pubkey", "websocket-key", "websocket-accept", "sitekey", "site_key", "ssh-rsa", "ssh-ed25519") ||
		hasAnySuffix(label, "id", "id-2") && !hasAnySuffix(label, "valid", "sid", "sessionid")
}

// inPublicBlock reports whether a line of base64 continues a certificate or a public key.
func inPublicBlock(text string, start int) bool {
	if c := at(text, scanBack(text, start, isBlank)-1); c != '\n' && c != 'n' {
		return false
	}
	lead := text[max(0, start-maxValue):start]
	fence := strings.LastIndex(lead, "-----BEGIN ")
	return fence >= 0 && !strings.Contains(lead[fence:], "-----END ") && !strings.Contains(firstOf(lead[fence:], "\n"), "PRIVATE")
}

// findPrivateKeys hides the body of a PEM block, also inside a JSON string or a diff, or cut short.
func findPrivateKeys(text string, found []span) []span {
	for fence := range occurrences(text, "PRIVATE KEY") {
		if !strings.Contains(before(text, fence, 32), "begin") {
			continue
		}
		position := scan(text, fence, func(c byte) bool { return isUpper(c) || c == ' ' })
		position = scan(text, position, func(c byte) bool { return c == '-' })
		for position < len(text) {
			start := skipLineBreak(text, position)
			end := scan(text, start, isBase64)
			rest := text[skipLineBreak(text, end):]
			if at(text, end) == ':' || at(text, end) == '-' && hasAnyPrefix(text[start:], "Proc-Type", "DEK-Info") { // a header
				position = scan(text, end, func(c byte) bool { return c != '\n' && c != '\\' })
				continue
			}
			if end == start || end-start < 16 && !strings.HasPrefix(rest, "END ") {
				break
			}
			found = append(found, span{start: start, end: end})
			position = end
		}
	}
	return found
}

// skipLineBreak moves past line ends, real or escaped, and the quotes and diff marks around them.
func skipLineBreak(text string, i int) int {
	for {
		switch c := at(text, i); {
		case c == '\\' && (at(text, i+1) == 'n' || at(text, i+1) == 'r'):
			i += 2
		case isSpace(c), isQuote(c), c == '-', c == '\\', c == '+' && isSpace(at(text, i-1)):
			i++
		default:
			return i
		}
	}
}
