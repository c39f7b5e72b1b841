package rules

import (
	"cmp"
	"slices"
	"strings"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/shell"
)

const (
	secretFile = `(^|/)(\.env(\.[\w.*-]+|\*)?|\.envrc|\.dev\.vars|[._]netrc|\.pgpass|\.my\.cnf|\.pypirc|\.git-credentials|\.vault-token|\.credentials\.json|` +
		`id_(rsa|dsa|ecdsa|ed25519)(_\w+)?\*?|application_default_credentials\.json|service[-_]?account[\w-]*\.json|[\w.-]*(priv|key)[\w.-]*\.pem|[\w.-]+\.(p12|pfx))$|` +
		`(^|/)\.(ssh|gnupg|aws|azure|config/gcloud)(/|$)|(^|/)\.(kube/config|docker/config\.json|config/gh/hosts\.yml|codex/auth\.json|cargo/credentials(\.toml)?|terraform\.d/credentials[\w.]*)$|` +
		`^(/(home|Users)/[^/]+|/root|~)/\.npmrc$|^/etc/(shadow|sudoers)$|^/proc/[^/]+/environ$`
	harmlessFile = `[._-](example|sample|template|dist|defaults?|schema|tpl|tmpl|pub|md|d\.ts)$|/known_hosts$|\.aws/config$|public[\w.-]*\.pem$`
	agentConfig  = `(^|/)(\.claude/settings(\.local)?\.json|\.codex/(hooks\.json|config\.toml)|\.copilot/hooks(/.*)?|\.github/hooks/.*\.json|\.(claude|codex|copilot))$`

	// namesOnly take file names as text, or look at files without opening them.
	namesOnly = "echo printf write-output write-host ls ll dir tree stat file test [ du df find fd basename dirname realpath readlink which type mkdir touch chmod " +
		"cd pushd wc man ssh ssh-add ssh-copy-id ssh-keyscan gh test-path get-childitem gci export unset direnv dotenv " +
		"sudo doas env xargs nohup timeout nice time command npx uv poetry"
	// patternFirst take a pattern or a program before their files.
	patternFirst = "grep egrep fgrep rg ag ack sed gsed awk gawk jq yq select-string findstr"
	readOnly     = "cat bat head tail less more diff cmp grep egrep rg jq yq awk get-content gc sha256sum md5sum git"
	// skipsValue are flags whose value is a pattern, a message, or a file that is used but not shown.
	skipsValue = "--exclude --exclude-dir --ignore --ignore-pattern --glob -g --iglob -m --message --env-file --kubeconfig --identity --identity-file --key --private-key --key-file -not --title --body"
)

// access is a file that a call opens.
type access struct {
	path   string
	writes bool
}

func (c *call) files() []access {
	var files []access
	add := func(dir, path string, writes bool) {
		path = domain.ExpandHome(strings.ReplaceAll(path, `\`, "/"), c.Home)
		if path != "" && !strings.ContainsAny(path, "\n") && len(path) < 4096 {
			files = append(files, access{absolute(cmp.Or(dir, c.Cwd), path), writes})
		}
	}
	if c.tool.Name != "Glob" && c.tool.Name != "glob" {
		for _, path := range c.tool.Paths {
			add("", path, c.tool.Kind == domain.ToolEdit)
		}
	}
	for _, field := range c.tool.Extra {
		if isListed(field.Name, "path file_path filePath file filename source destination glob") && c.tool.Kind != domain.ToolCommand {
			add("", field.Value, c.tool.Kind == domain.ToolOther)
		}
	}
	for _, l := range c.lines {
		for _, path := range l.Reads {
			add(l.Dir, path, false)
		}
		for _, path := range l.Writes {
			add(l.Dir, path, true)
		}
		operands := fileOperands(&l)
		for at, path := range operands {
			onlyReads := l.is(readOnly) || l.is("sed") && !l.has(` (-\w*i\S*|--in-place\S*) `) || l.is("cp") && at < len(operands)-1
			add(l.Dir, path, !onlyReads)
		}
	}
	return files
}

// fileOperands picks the words of a command that may name a file which it opens.
func fileOperands(l *line) []string {
	words := l.words
	switch {
	case l.is("type") && strings.Contains(l.args, `\`): // cmd's cat
	case l.is(namesOnly), l.is("find"), l.is("ssh-keygen") && l.has(` -(l|F|R|y)\w* `):
		return nil
	case l.is("git") && !l.has(`^ (add|show|diff|blame|cat-file|hash-object) `), l.is("docker kubectl") && !l.has(`^ (compose )?cp | --from-`):
		return nil
	case shell.IsInterpreter(l.program) && l.Code() != "":
		var paths []string
		for _, match := range lazy(`\b(?:open|read\w*|write\w*|append\w*|Path|file_get_contents|expanduser)\(\s*['"]([^'"]+)['"]`).FindAllStringSubmatch(l.Code(), 50) {
			paths = append(paths, match[1])
		}
		return paths
	case shell.IsShell(l.program) && !l.ReadsCode() && l.has(` -\w*c `):
		return nil
	}
	var operands []string
	needsPattern := l.is(patternFirst)
	for i := 0; i < len(words); i++ {
		word := words[i]
		flag, value, attached := strings.Cut(word, "=")
		isPattern := l.is(patternFirst) && isListed(flag, "-e --regexp --expression") && !l.is("jq yq")
		switch {
		case isPattern, isListed(flag, skipsValue), flag == "-i" && l.is("scp sftp"), flag == "-x" && l.is("zip"), l.is(patternFirst) && isListed(flag, "-A -B -C -t --type"):
			if needsPattern = needsPattern && !isPattern; !attached {
				i++
			}
		case strings.HasPrefix(word, "-") && !attached:
		case needsPattern && !strings.HasPrefix(word, "-"):
			needsPattern = false
		case strings.Contains(word, "://") && !strings.HasPrefix(word, "file:"):
		case attached:
			operands = append(operands, strings.TrimLeft(value[strings.LastIndexByte(value, '=')+1:], "@<"))
		case !strings.Contains(word, " ") || strings.HasPrefix(word, "/"):
			operands = append(operands, strings.TrimPrefix(word[strings.LastIndexByte(word, ':')+1:], "@"))
		}
	}
	return operands
}

func touchesSecrets(c *call) bool {
	return slices.ContainsFunc(c.opened(), func(file access) bool {
		return lazy(secretFile).MatchString(file.path) && !lazy(harmlessFile).MatchString(file.path) && !isVirtualEnv(c)
	})
}

// isVirtualEnv knows the Python habit of naming a folder .env.
func isVirtualEnv(c *call) bool {
	return lazy(`^\S*(python[\d.]* -m venv|virtualenv) \.env$`).MatchString(c.tool.Subject)
}

func touchesOwnFiles(c *call) bool {
	return c.fetchesFromHost() || slices.ContainsFunc(c.opened(), func(file access) bool {
		if within(c.State, file.path) || strings.Contains(file.path+"/", "/.agentdisplay/") {
			return true
		}
		return file.writes && (slices.Contains(c.HookFiles, file.path) || lazy(agentConfig).MatchString(file.path))
	})
}

// opened is files, worked out once.
func (c *call) opened() []access {
	if c.accesses == nil {
		c.accesses = append([]access{}, c.files()...)
	}
	return c.accesses
}
