package views

import (
	"strings"
	"testing"
)

func rendered(t *testing.T, text string) string {
	var page strings.Builder
	if err := markdown(text).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	return strings.NewReplacer("\n", "", "> ", ">", " <", "<").Replace(page.String())
}

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"# Title\n- `a` **b**":                    `<p class="heading">Title</p><ul><li><code>a</code><strong>b</strong></li></ul>`,
		"<div>a</div> <!-- b -->":                 "<p>&lt;div&gt;a&lt;/div&gt; &lt;!-- b --&gt;</p>",
		"[a](javascript:b) [c](/away)":            `<p><span title="javascript:b">a</span><span title="/away">c</span></p>`,
		`![a](https://x.test/")`:                  `<p><a href="https://x.test/&#34;" title="https://x.test/&#34;" target="_blank" rel="noopener noreferrer">Image: a</a></p>`,
		"[hidden]: https://x.test":                "<p>[hidden]: https://x.test</p>",
		"| a | b |\n|---|--:|\n| *1* | 2 \\| 3 |": "<table><tr><th>a</th><th>b</th></tr><tr><td><em>1</em></td><td>2 | 3</td></tr></table>",
		"```\n| a |\n|---|\n```":                  "<pre><code>| a ||---|</code></pre>",
	} {
		if got := rendered(t, text); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{"Text\na|b\n-|-\n||\n|", "- |a|\n  |-|\n  |b", "> |\n> -|", "<script>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if got := rendered(t, text); strings.Contains(got, "<script") || strings.Contains(got, "<img") {
			t.Errorf("%q became %s", text, got)
		}
	})
}
