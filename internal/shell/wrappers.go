package shell

import (
	"slices"
	"strings"
)

// wrapper describes a program that runs the rest of its arguments as a command.
type wrapper struct {
	// valued lists the flags whose value is the next word.
	valued string
	// operands is how many words, such as a host or a duration, come before the command.
	operands int
	// code is true when the command is joined into one line for a shell.
	code bool
	// elsewhere is true when the command runs on another machine or in another folder.
	elsewhere bool
}

const (
	dockerFlags = "-e --env --env-file -u --user -w --workdir -v --volume -p --publish --name --network --net --mount --platform -l --label --entrypoint -m --memory --cpus --add-host --index --cap-add --device --restart -h --hostname"
	kubeFlags   = "-n --namespace -c --container --context --kubeconfig --cluster --user"
)

// wrappers is keyed by a program, or by a program and its subcommands.
var wrappers = map[string]wrapper{
	"sudo": {valued: "-u -g -h -p -C -D -R -T -U --user --group"}, "doas": {valued: "-u -C"}, "pkexec": {valued: "--user"}, "run0": {valued: "-u"}, "gsudo": {},
	"env": {valued: "-u --unset -C --chdir"}, "command": {}, "builtin": {}, "exec": {valued: "-a"}, "nohup": {}, "setsid": {}, "busybox": {},
	"nice": {valued: "-n"}, "ionice": {valued: "-c -n"}, "stdbuf": {valued: "-i -o -e"}, "time": {valued: "-f -o"}, "caffeinate": {valued: "-t -w"},
	"timeout": {valued: "-k -s --signal --kill-after", operands: 1}, "gtimeout": {valued: "-k -s", operands: 1}, "unbuffer": {}, "chronic": {},
	"flock": {valued: "-w -E", operands: 1}, "taskset": {operands: 1}, "chrt": {operands: 1}, "strace": {valued: "-o -e -p -s"}, "xvfb-run": {valued: "-s -n"},
	"chroot": {operands: 1, elsewhere: true}, "unshare": {}, "nsenter": {valued: "-t --target", elsewhere: true}, "systemd-run": {valued: "-u -p --unit"},
	"runuser": {valued: "-u -g"}, "gosu": {operands: 1}, "sshpass": {valued: "-p -f"}, "fakeroot": {}, "cross-env": {}, "dotenv": {valued: "-e -f -v"},
	"xargs":    {valued: "-I -n -P -L -d -a -s -E -J --max-args --max-procs --delimiter --arg-file"},
	"parallel": {valued: "-j -n -N -I --jobs", code: true}, "watch": {valued: "-n --interval", code: true}, "eval": {code: true},
	"ssh": {valued: "-b -c -D -E -e -F -I -i -J -L -l -m -O -o -p -Q -R -S -W -w", operands: 1, code: true, elsewhere: true},
	"wsl": {valued: "-d -u --distribution --user --cd", elsewhere: true}, "adb shell": {code: true, elsewhere: true},
	"npx": {valued: "-p --package"}, "bunx": {}, "pnpx": {}, "uvx": {valued: "--from --with"}, "corepack": {},
	"npm exec": {valued: "-p --package -w"}, "pnpm exec": {}, "pnpm dlx": {}, "yarn dlx": {}, "yarn exec": {}, "bundle exec": {},
	"uv run": {valued: "--with --python --project --env-file"}, "poetry run": {}, "pipenv run": {}, "pipx run": {}, "pdm run": {}, "conda run": {valued: "-n -p"},
	"direnv exec": {operands: 1}, "mise exec": {}, "aws-vault exec": {operands: 1}, "doppler run": {}, "op run": {}, "railway run": {},
	"heroku run":  {valued: "-a --app", elsewhere: true},
	"docker exec": {valued: dockerFlags, operands: 1, elsewhere: true}, "docker run": {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker compose exec": {valued: dockerFlags, operands: 1, elsewhere: true}, "docker compose run": {valued: dockerFlags, operands: 1, elsewhere: true},
	"docker container exec": {valued: dockerFlags, operands: 1, elsewhere: true},
	"kubectl exec":          {valued: kubeFlags, operands: 1, elsewhere: true}, "lxc exec": {operands: 1, elsewhere: true},
	"git submodule foreach": {code: true, elsewhere: true}, "git bisect run": {},
}

// aliases maps programs to the one whose arguments they share.
var aliases = map[string][]string{
	"podman": {"docker"}, "nerdctl": {"docker"}, "docker-compose": {"docker", "compose"}, "podman-compose": {"docker", "compose"},
	"oc": {"kubectl"}, "k": {"kubectl"}, "tofu": {"terraform"}, "terragrunt": {"terraform"}, "tf": {"terraform"}, "flyctl": {"fly"},
	"mvnw": {"mvn"}, "gradlew": {"gradle"}, "sls": {"serverless"}, "grm": {"rm"}, "gfind": {"find"},
}

// globalFlags lists, for programs with subcommands, the flags before a subcommand that take a value.
var globalFlags = map[string]string{
	"git": "-C -c --git-dir --work-tree --namespace", "kubectl": kubeFlags + " -s --server --as",
	"docker": "-H --host -c --context --config -f --file -p --project-name --profile --env-file --project-directory",
	"helm":   "-n --namespace --kube-context --kubeconfig", "aws": "--profile --region --endpoint-url --output", "gcloud": "--project --account --configuration",
	"npm": "--prefix -w --workspace --registry", "pnpm": "-C --dir -F --filter", "yarn": "--cwd", "gh": "-R --repo", "pulumi": "-C --cwd -s --stack",
	"terraform": "", "cargo": "-C --config", "uv": "--directory", "poetry": "-C", "bundle": "", "adb": "-s",
}

// Normal returns the command's words with an alias resolved and with the flags before its subcommand dropped.
func (c *Command) Normal() []string {
	words := []string{c.Program()}
	if alias, known := aliases[words[0]]; known {
		words = slices.Clone(alias)
	}
	rest := c.Args()
	if valued, hasSubcommands := globalFlags[words[0]]; hasSubcommands && !slices.ContainsFunc(rest, isHelp) {
		if rest = skipFlags(rest, valued); words[0] == "docker" && len(rest) > 0 && rest[0] == "compose" {
			words, rest = append(words, "compose"), skipFlags(rest[1:], valued)
		}
	}
	return append(words, rest...)
}

func isHelp(word string) bool { return word == "--help" || word == "-help" }

// skipFlags drops leading flags, their values and assignments.
func skipFlags(words []string, valued string) []string {
	for len(words) > 0 {
		word := words[0]
		switch {
		case word == "--":
			return words[1:]
		case strings.HasPrefix(word, "-") && takesValue(word, valued):
			words = words[min(2, len(words)):]
		case strings.HasPrefix(word, "-"), strings.HasPrefix(word, "+"), isAssignment(word):
			words = words[1:]
		default:
			return words
		}
	}
	return nil
}

// takesValue also knows a cluster, such as -Eu, that ends in such a flag.
func takesValue(flag, valued string) bool {
	has := func(flag string) bool { return strings.Contains(" "+valued+" ", " "+flag+" ") }
	return has(flag) || len(flag) > 2 && flag[1] != '-' && !has(flag[:2]) && has("-"+flag[len(flag)-1:])
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && !strings.ContainsAny(name, " /-$\"'")
}

// findWrapper returns how a command wraps another, and the words that it wraps.
func findWrapper(words []string) (found wrapper, inner []string, ok bool) {
	for length := min(3, len(words)); length > 0; length-- {
		if found, ok = wrappers[strings.Join(words[:length], " ")]; ok {
			inner = skipFlags(words[length:], found.valued)
			for range found.operands {
				inner = skipFlags(inner[min(1, len(inner)):], found.valued)
			}
			return found, inner, true
		}
	}
	return found, nil, false
}
