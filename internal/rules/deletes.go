package rules

import (
	"path/filepath"
	"slices"
	"strings"

	"agentdisplay/internal/shell"
)

// buildFolders can be made again by a build or an install.
const buildFolders = "node_modules dist build out target coverage htmlcov bin obj tmp .tmp .build _build .next .nuxt .svelte-kit .turbo .vite " +
	".parcel-cache .cache .gradle .tox .venv venv __pycache__ .pytest_cache .mypy_cache .ruff_cache .nyc_output .dart_tool DerivedData test-results"

// generatedFiles often go in the same command as a build folder.
const generatedFiles = "package-lock.json yarn.lock pnpm-lock.yaml bun.lock .coverage *.pyc *.o *.egg-info *.tsbuildinfo"

const treeRemovalCode = `\brmtree\s*\(|\brm_rf?\b|\bremove_tree\b|\brm(dir)?(Sync)?\s*\([^)]*recursive\s*:\s*true`

func deletesTree(l *line) bool {
	if shell.IsInterpreter(l.program) {
		return lazy(treeRemovalCode).MatchString(l.Code())
	}
	// Get-ChildItem -Recurse | Remove-Item
	if l.is("remove-item ri") && slices.ContainsFunc(l.Piped, func(p string) bool { return isListed(p, "get-childitem gci") }) {
		return !l.has(rehearsal)
	}
	return slices.ContainsFunc(deletions, l.matches)
}

// deletesOnlyScratch reports whether every target is known to lie in the temp folder or to be built.
func (c *call) deletesOnlyScratch(l *line) bool {
	var targets []string
	switch {
	case l.is("find"):
		targets = findTargets(l)
	case l.is("rm rimraf remove-item") && !l.Appended:
		targets = slices.DeleteFunc(slices.Clone(l.words), func(word string) bool { return strings.HasPrefix(word, "-") })
	case l.is("rm") && slices.Contains(l.words, "{}") && len(l.Piped)+len(l.Substituted) == 0:
		// It is an action of find, which is judged by itself.
		return slices.ContainsFunc(c.lines, func(finder line) bool {
			return finder.is("find") && finder.has(` -exec(dir)? rm( -\w+)* \{\} [;+] $`) && strings.Contains(finder.args, joinWords(l.words[:len(l.words)-1]))
		})
	}
	return len(targets) > 0 && !slices.ContainsFunc(targets, func(target string) bool { return !c.isScratch(l.Dir, target) })
}

// findTargets stands for what a find deletes by its starting folders and its one name test.
func findTargets(l *line) []string {
	end := slices.IndexFunc(l.words, func(word string) bool { return strings.HasPrefix(word, "-") || word == "(" || word == "!" })
	targets := slices.Clone(l.words[:max(0, end)])
	if at := slices.Index(l.words, "-name"); at >= 0 && at+1 < len(l.words) && !l.has(` (-o|-or|-not|!) | -(delete|exec) .*-name `) {
		for i := range targets {
			targets[i] += "/" + l.words[at+1]
		}
	}
	return targets
}

func (c *call) isScratch(dir, target string) bool {
	if dir == "" && !strings.HasPrefix(target, "/") || strings.ContainsAny(target, "$`{~:") || strings.Contains(target, "..") {
		return false
	}
	if dir == "" && !strings.HasPrefix(target, "/tmp/") {
		return false
	}
	path := resolveLinks(absolute(dir, strings.ReplaceAll(target, `\`, "/")))
	temps := []string{resolveLinks(c.Temp), resolveLinks("/tmp"), resolveLinks("/var/tmp")}
	home, inTemp := resolveLinks(c.Home), false
	for _, temp := range temps {
		inTemp = inTemp || within(temp, path) && path != temp && strings.Trim(path[len(temp):], "/*.") != ""
	}
	// A project or a home that lies in the temp folder is not scratch for that.
	for _, root := range []string{resolveLinks(c.Project), resolveLinks(c.Cwd)} {
		if root == home || slices.Contains(temps, root) || root == filepath.Dir(root) {
			continue
		}
		if matched, _ := filepath.Match(path, root); matched || within(path, root) {
			return false
		}
		if within(root, path) {
			return isBuilt(path[len(root):])
		}
	}
	return inTemp && !within(path, home) && (!within(home, path) || within(home, temps[0]) && within(temps[0], path))
}

func isBuilt(relative string) bool {
	parts := strings.Split(strings.Trim(filepath.ToSlash(relative), "/"), "/")
	for i, part := range parts {
		// Deeper down, these names are as likely to hold source: src/build, cmd/out.
		if isListed(part, buildFolders) && (i == 0 && part != "bin" || !isListed(part, "build out bin tmp target coverage")) {
			return true
		}
	}
	last := parts[len(parts)-1]
	return isListed(last, generatedFiles) || isListed("*"+filepath.Ext(last), generatedFiles)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// resolveLinks follows links in as much of path as exists.
func resolveLinks(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == "" {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path && len(path) < 4096 {
		return filepath.Join(resolveLinks(parent), filepath.Base(path))
	}
	return path
}
