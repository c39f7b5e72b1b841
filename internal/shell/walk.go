package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

type walker struct {
	script    *Script
	variables map[string]string
	// unsure holds the variables that were given more than one value.
	unsure map[string]bool
	// written holds what the line itself put into files, which it may go on to run.
	written map[string]feed
	nesting int
}

// scope is what a statement inherits from those around it.
type scope struct {
	dir      string
	appended bool
	feed
}

// feed is what flows from one command into another.
type feed struct {
	text     string
	programs []string
}

// source walks shell code. It returns the syntax tree, or nil if there is none.
func (w *walker) source(code string, in *scope) *syntax.File {
	if w.nesting++; w.nesting > MaxNesting || bracketDepth(code) > maxBrackets {
		w.nesting--
		w.script.OverLimit = true
		return nil
	}
	defer func() { w.nesting-- }()
	file, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(strings.NewReader(code), "")
	first := len(w.script.Commands)
	if file != nil {
		w.list(file.Stmts, in)
	}
	if err != nil {
		w.script.Unreadable, file = true, nil
	}
	if err != nil || slices.ContainsFunc(w.script.Commands[first:], isWindowsCommand) {
		w.loose(code, &scope{})
	}
	return file
}

func bracketDepth(code string) (deepest int) {
	depth := 0
	for i := range len(code) {
		switch code[i] {
		case '(', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', '}':
			depth = max(0, depth-1)
		}
	}
	return deepest
}

// list walks statements that run whether or not those before them worked. A cd among them may
// have failed, so the folder is unknown after it.
func (w *walker) list(statements []*syntax.Stmt, in *scope) (out feed) {
	for _, statement := range statements {
		dir := in.dir
		produced := w.statement(statement, in)
		out = feed{out.text + produced.text, append(out.programs, produced.programs...)}
		if in.dir != dir {
			in.dir = ""
		}
	}
	return out
}

// statement walks one statement and returns what it writes to standard output.
func (w *walker) statement(statement *syntax.Stmt, in *scope) feed {
	if len(w.script.Commands) >= MaxCommands {
		w.script.OverLimit = true
		return feed{}
	}
	command := Command{Dir: in.dir, Input: in.text, Piped: in.programs, Appended: in.appended}
	w.redirect(statement.Redirs, &command, in)
	if call, isCall := statement.Cmd.(*syntax.CallExpr); isCall {
		return w.call(call, command, in)
	}
	if len(command.Reads)+len(command.Writes) > 0 {
		w.script.Commands = append(w.script.Commands, command)
	}
	inner := &scope{dir: in.dir, appended: in.appended, feed: feed{command.Input, command.Piped}}
	out := w.compound(statement.Cmd, inner)
	if _, isSubshell := statement.Cmd.(*syntax.Subshell); !isSubshell {
		in.dir = inner.dir
	}
	return out
}

func (w *walker) compound(node syntax.Command, in *scope) (out feed) {
	switch node := node.(type) {
	case nil:
	case *syntax.BinaryCmd:
		dir := in.dir
		left := w.statement(node.X, in)
		if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
			in.dir = dir
			return w.statement(node.Y, &scope{dir: dir, appended: in.appended, feed: left})
		}
		if node.Op == syntax.OrStmt && in.dir != dir {
			in.dir = ""
		}
		right := w.statement(node.Y, in)
		if node.Op == syntax.OrStmt && in.dir != dir {
			in.dir = ""
		}
		return feed{left.text + right.text, slices.Concat(left.programs, right.programs)}
	case *syntax.ForClause:
		if loop, overWords := node.Loop.(*syntax.WordIter); overWords {
			return w.loop(loop, node.Do, in)
		}
		w.nested(node, in, &out)
	case *syntax.DeclClause:
		w.assign(node.Args, in)
	default:
		w.nested(node, in, &out)
	}
	return out
}

// nested walks every statement below node, whichever branch it is on.
func (w *walker) nested(node syntax.Node, in *scope, out *feed) {
	syntax.Walk(node, func(child syntax.Node) bool {
		statement, isStatement := child.(*syntax.Stmt)
		if isStatement {
			produced := w.list([]*syntax.Stmt{statement}, in)
			*out = feed{out.text + produced.text, append(out.programs, produced.programs...)}
		}
		return !isStatement
	})
}

const maxUnrolled = 8

// loop walks the body once for each item, so that the variable has each of its values.
func (w *walker) loop(loop *syntax.WordIter, body []*syntax.Stmt, in *scope) (out feed) {
	var items []string
	for _, item := range loop.Items {
		items = append(items, w.expand(item, in).text)
	}
	if len(items) == 0 || len(items) > maxUnrolled {
		items = []string{"$" + loop.Name.Value}
	}
	for _, item := range items {
		w.variables[loop.Name.Value] = item
		out = w.list(body, in)
	}
	delete(w.variables, loop.Name.Value)
	return out
}

func (w *walker) assign(assignments []*syntax.Assign, in *scope) {
	for _, assignment := range assignments {
		if assignment.Array != nil {
			w.nested(assignment.Array, in, &feed{})
		}
		if assignment.Value == nil {
			continue
		}
		value := w.expand(assignment.Value, in)
		if assignment.Name != nil {
			w.set(assignment.Name.Value, value, assignment.Append)
		}
	}
}

// set records a variable. We cannot tell which of two assignments runs, so a second makes it unknown.
func (w *walker) set(name string, value feed, appends bool) {
	if w.unsure == nil {
		w.unsure = map[string]bool{}
	}
	w.remember("$"+name, value)
	if old, known := w.variables[name]; known && old != value.text || appends || w.unsure[name] {
		w.unsure[name] = true
		delete(w.variables, name)
	} else {
		w.variables[name] = value.text
	}
}

func (w *walker) remember(name string, content feed) {
	if w.written == nil {
		w.written = map[string]feed{}
	}
	earlier := w.written[path.Clean(name)]
	w.written[path.Clean(name)] = feed{strings.TrimPrefix(earlier.text+"\n"+content.text, "\n"), slices.Concat(earlier.programs, content.programs)}
}

func (w *walker) redirect(redirects []*syntax.Redirect, command *Command, in *scope) {
	for _, redirect := range redirects {
		if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
			command.Input, command.Piped = "", nil
			if redirect.Hdoc != nil {
				body := w.expandParts(redirect.Hdoc.Parts, in, heredocEscapes(redirect.Word))
				command.Input, command.Piped = body.text, body.programs
			}
			continue
		}
		target := w.expand(redirect.Word, in)
		switch redirect.Op {
		case syntax.WordHdoc:
			command.Input, command.Piped = target.text, target.programs
		case syntax.RdrIn:
			saved := w.written[path.Clean(target.text)]
			command.Reads = append(command.Reads, target.text)
			command.Input, command.Piped = saved.text, slices.Concat(target.programs, saved.programs)
		default:
			if !isDescriptorCopy(redirect) {
				command.Writes = append(command.Writes, target.text)
			}
		}
	}
}

func isDescriptorCopy(redirect *syntax.Redirect) bool {
	target := redirect.Word.Lit()
	return (redirect.Op == syntax.DplOut || redirect.Op == syntax.DplIn) && target != "" && strings.Trim(target, "0123456789-") == ""
}

func (w *walker) call(call *syntax.CallExpr, command Command, in *scope) feed {
	for i, argument := range call.Args {
		value := w.expand(argument, in)
		command.Substituted = append(command.Substituted, value.programs...)
		if !isBareExpansion(argument) || strings.Contains(value.text, "$") {
			command.Words = append(command.Words, value.text)
		} else {
			command.Words = append(command.Words, strings.Fields(value.text)...)
		}
		if i == 0 && argument.Lit() == "" {
			w.evaluate(value.text)
		}
	}
	w.assign(call.Assigns, in)
	out := w.run(command, in)
	for _, file := range command.Writes {
		w.remember(file, out)
	}
	return out
}

// evaluate notes that text is run, and with it every value of the variables in it that we lost track of.
func (w *walker) evaluate(text string) {
	w.script.Evaluated = append(w.script.Evaluated, text)
	for name, value := range w.written {
		if strings.HasPrefix(name, "$") && strings.Contains(text, "$") && strings.Contains(text, name[1:]) {
			w.script.Evaluated = append(w.script.Evaluated, value.text)
		}
	}
}

// plainCommands is described at Script.Plain.
func plainCommands(file *syntax.File) (commands [][]string) {
	plain := true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil, *syntax.File, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.Comment:
		case *syntax.SglQuoted:
			plain = plain && !node.Dollar
		case *syntax.DblQuoted:
			plain = plain && !node.Dollar
		case *syntax.Stmt:
			plain = plain && !node.Coprocess && node.Cmd != nil
		case *syntax.Redirect:
			discards := node.Word.Lit() == "/dev/null" && node.Op != syntax.Hdoc && node.Op != syntax.DashHdoc
			plain = plain && (discards || isDescriptorCopy(node))
		case *syntax.CallExpr:
			var words []string
			for _, argument := range node.Args {
				words = append(words, (&walker{script: &Script{}}).expandParts(argument.Parts, &scope{}, anyEscape).text)
			}
			commands = append(commands, words)
		default:
			plain = false
		}
		return plain
	})
	if !plain {
		return nil
	}
	return commands
}
