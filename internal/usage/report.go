package usage

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"agentdisplay/internal/domain"
	"agentdisplay/internal/pricing"
	"agentdisplay/store"
)

// Row is the usage of one period, provider, model, project or session.
type Row struct {
	Key string `json:"key"`
	// Label is a session's title.
	Label string `json:"label,omitempty"`
	// ID is that of the project or session.
	ID domain.ID `json:"-"`
	domain.Totals
}

// Report is the answer to a Query. Periods come in order; other rows by cost, highest first.
type Report struct {
	By     Grouping      `json:"by"`
	Rows   []Row         `json:"rows"`
	Totals domain.Totals `json:"totals"`
	// UnpricedModels have tokens in the report but no share in its cost.
	UnpricedModels []string `json:"unpricedModels"`
	// SkippedLines counts the transcript lines that could not be read.
	SkippedLines int64 `json:"skippedLines"`
	// PricesAsOf dates the list prices that the cost is an estimate at.
	PricesAsOf string `json:"pricesAsOf"`
}

// Unknown is the key of usage whose model or project no transcript names.
const Unknown = "unknown"

// Data is the usage of a range, from which reports of any grouping can be made.
type Data struct {
	zone    *time.Location
	rows    []store.UsageRow
	labels  map[domain.ID]*store.SessionLabel
	skipped int64
}

// Load reads the range of a query.
func Load(db *store.Store, q Query) (*Data, error) {
	rows, err := db.Usage(q.Quarters())
	if err != nil {
		return nil, err
	}
	data := &Data{zone: q.Zone, rows: rows, labels: map[domain.ID]*store.SessionLabel{}}
	if data.skipped, err = db.SkippedLines(); err != nil || q.By.IsTime() || q.By == ByModel {
		return data, err
	}
	for i := range rows {
		data.labels[rows[i].Session] = &store.SessionLabel{}
	}
	labels, err := db.SessionLabels(slices.Collect(maps.Keys(data.labels)))
	for i := range labels {
		data.labels[labels[i].ID] = &labels[i]
	}
	return data, err
}

// Run answers a query.
func Run(db *store.Store, q Query) (Report, error) {
	data, err := Load(db, q)
	if err != nil {
		return Report{}, err
	}
	return data.Report(q.By), nil
}

// Report groups the data.
func (d *Data) Report(by Grouping) Report {
	report := Report{By: by, Rows: []Row{}, UnpricedModels: []string{}, SkippedLines: d.skipped, PricesAsOf: pricing.ListDate()}
	name := d.namer(by)
	places := map[string]int{}
	for i := range d.rows {
		bucket := &d.rows[i]
		row := name(bucket)
		at, known := places[row.Key]
		if !known {
			at, places[row.Key], report.Rows = len(report.Rows), len(report.Rows), append(report.Rows, row)
		}
		report.Rows[at].Add(bucket.Totals)
		report.Totals.Add(bucket.Totals)
		if model := cmp.Or(bucket.Model, Unknown); bucket.Unpriced > 0 && !slices.Contains(report.UnpricedModels, model) {
			report.UnpricedModels = append(report.UnpricedModels, model)
		}
	}
	slices.Sort(report.UnpricedModels)
	slices.SortFunc(report.Rows, func(a, b Row) int {
		if by.IsTime() {
			return cmp.Compare(a.Key, b.Key)
		}
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Sum(), a.Sum()), cmp.Compare(a.Key, b.Key))
	})
	return report
}

// namer returns the function that gives a bucket its row, without totals.
func (d *Data) namer(by Grouping) func(*store.UsageRow) Row {
	var from, end int64
	var period string
	return func(bucket *store.UsageRow) Row {
		switch by {
		case ByModel:
			return Row{Key: cmp.Or(bucket.Model, Unknown)}
		case ByProvider:
			return Row{Key: d.labels[bucket.Session].Provider}
		case ByProject:
			return Row{Key: cmp.Or(d.labels[bucket.Session].ProjectAlias, Unknown), ID: d.labels[bucket.Session].Project}
		case BySession:
			return Row{Key: bucket.Session.String(), ID: bucket.Session, Label: d.labels[bucket.Session].Title}
		}
		if at := bucket.Quarter * domain.QuarterMillis; at < from || at >= end {
			start := by.Start(time.UnixMilli(at).In(d.zone))
			from, end, period = start.UnixMilli(), by.Next(start).UnixMilli(), by.Key(start)
		}
		return Row{Key: period}
	}
}
