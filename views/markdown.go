package views

import (
	"context"
	"io"
	"net/url"
	"sync"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// converter has no parser for HTML, so an agent's tags show as the text that they are. Link
// definitions are left out too, since they would vanish from a plan under review.
var converter = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewThematicBreakParser(), 200), util.Prioritized(parser.NewListParser(), 300),
				util.Prioritized(parser.NewListItemParser(), 400), util.Prioritized(parser.NewCodeBlockParser(), 500),
				util.Prioritized(parser.NewATXHeadingParser(), 600), util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
				util.Prioritized(parser.NewBlockquoteParser(), 800), util.Prioritized(parser.NewParagraphParser(), 1000),
			),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200), util.Prioritized(parser.NewEmphasisParser(), 500),
			),
			parser.WithParagraphTransformers(util.Prioritized(tables{}, 100)),
		)),
		goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(util.Prioritized(tamed{}, 1))),
	)
})

// markdown renders an agent's text. It loads nothing, and links only to the web.
func markdown(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return converter().Convert([]byte(text), w) })
}

// tamed renders the nodes that could act on the page or join its outline.
type tamed struct{}

func (tamed) RegisterFuncs(registry renderer.NodeRendererFuncRegisterer) {
	registry.Register(ast.KindHeading, wrap(func(ast.Node) (string, string) { return `<p class="heading">`, "</p>" }))
	registry.Register(kindTablePart, wrap(func(node ast.Node) (string, string) {
		return "<" + node.(*tablePart).tag + ">", "</" + node.(*tablePart).tag + ">"
	}))
	registry.Register(ast.KindLink, wrap(func(node ast.Node) (string, string) { return link(node.(*ast.Link).Destination, "") }))
	registry.Register(ast.KindImage, wrap(func(node ast.Node) (string, string) { return link(node.(*ast.Image).Destination, "Image: ") }))
}

func wrap(tags func(ast.Node) (opening, closing string)) renderer.NodeRendererFunc {
	return func(w util.BufWriter, _ []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		opening, tag := tags(node)
		if entering {
			tag = opening
		}
		_, err := w.WriteString(tag)
		return ast.WalkContinue, err
	}
}

func link(destination []byte, lead string) (opening, closing string) {
	escaped := templ.EscapeString(string(destination))
	if target, err := url.Parse(string(destination)); err != nil || target.Scheme != "https" && target.Scheme != "http" {
		return `<span title="` + escaped + `">` + lead, "</span>"
	}
	return `<a href="` + escaped + `" title="` + escaped + `" target="_blank" rel="noopener noreferrer">` + lead, "</a>"
}
