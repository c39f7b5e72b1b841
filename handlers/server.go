// Package handlers is the HTTP side of the host: the routes, the access boundary and the event stream.
package handlers

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/errgroup"

	"agentdisplay/internal/access"
	"agentdisplay/internal/domain"
	"agentdisplay/internal/host"
)

const api = "/api/v1"

// Server answers HTTP for one host.
type Server struct {
	host   *host.Host
	engine *gin.Engine
	// url is where a browser on this computer finds us.
	url string
	// stopping ends when the server begins to shut down.
	stopping context.Context
	// levels records what each route requires, by method and path.
	levels map[string]access.Level
}

// New binds all routes.
func New(h *host.Host, url string) *Server {
	gin.SetMode(gin.ReleaseMode)
	s := &Server{host: h, engine: gin.New(), url: url, stopping: context.Background(), levels: map[string]access.Level{}}
	s.engine.RedirectTrailingSlash = false
	s.engine.Use(secureHeaders)
	s.engine.NoRoute(s.adapt(access.Paired, func(*call) error {
		return domain.Errorf(domain.NotFound, "there is nothing at this address")
	}))
	for _, bind := range []func(){
		s.bindStatic, s.bindPair, s.bindEvents, s.bindHooks, s.bindOverview, s.bindGates, s.bindSessions, s.bindSession,
		s.bindUsage, s.bindActivity, s.bindSettings, s.bindRules, s.bindCosts, s.bindHousekeeping,
	} {
		bind()
	}
	return s
}

// route is the only way to add one, so that none exists without the level that it requires.
func (s *Server) route(level access.Level, method, path string, handle func(*call) error) {
	s.levels[method+" "+path] = level
	s.engine.Handle(method, path, s.adapt(level, handle))
}

// Serve runs the host and answers on the listeners until ctx ends.
func (s *Server) Serve(ctx context.Context, listeners ...net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	s.stopping = ctx
	server := &http.Server{
		Handler: s.engine, ConnContext: withPeer, ErrorLog: slog.NewLogLogger(slog.Default().Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	for _, listener := range listeners {
		group.Go(func() error {
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		})
	}
	group.Go(func() error {
		s.host.Run(ctx)
		// Released relays get a moment to hear it; a browser's spare connection is not waited for.
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 500*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(grace)
		return server.Close()
	})
	return group.Wait()
}
