// Package telemetry gives each ticket one trace across the processes, and each process its metrics.
// Traces, metrics and logs never hold what a customer wrote.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	pb "github.com/interlock/interlock/proto/interlock/v1"
)

// StartTracing sets up the process's tracer. With no endpoint here or in OpenTelemetry's own
// variables nothing is exported, but logs and audit events still carry trace ids.
func StartTracing(ctx context.Context, service, endpoint string) (flush func(context.Context) error, err error) {
	name := attribute.String("service.name", "interlock-"+service)
	options := []sdk.TracerProviderOption{sdk.WithResource(resource.NewSchemaless(name))}
	if cmp.Or(endpoint, os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT"), os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")) != "" {
		var where []otlptracehttp.Option
		if endpoint != "" {
			where = append(where, otlptracehttp.WithEndpointURL(strings.TrimSuffix(endpoint, "/")+"/v1/traces"))
		}
		exporter, err := otlptracehttp.New(ctx, where...)
		if err != nil {
			return nil, fmt.Errorf("starting the trace exporter: %w", err)
		}
		options = append(options, sdk.WithBatcher(exporter))
	}
	provider := sdk.NewTracerProvider(options...)
	otel.SetTracerProvider(provider)
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { slog.Warn("exporting traces", "error", err) }))
	return provider.Shutdown, nil
}

const traceparent = "traceparent"

// Span starts a span in the trace that a header names, or in a new one if it names none.
func Span(ctx context.Context, name string, h *pb.Header) (context.Context, trace.Span) {
	ctx = propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{traceparent: h.GetTraceparent()})
	return otel.Tracer("interlock").Start(ctx, name, trace.WithSpanKind(trace.SpanKindConsumer), trace.WithAttributes(
		attribute.String("interlock.tenant", h.GetTenant()), attribute.String("interlock.ticket", h.GetTicketId())))
}

// Traceparent returns the W3C form of the span in ctx.
func Traceparent(ctx context.Context) string {
	carrier := propagation.MapCarrier{}
	propagation.TraceContext{}.Inject(ctx, carrier)
	return carrier[traceparent]
}

// Log returns a logger for the ticket whose span is in ctx.
func Log(ctx context.Context, h *pb.Header) *slog.Logger {
	return slog.With("tenant", h.GetTenant(), "ticket", h.GetTicketId(), "trace", trace.SpanContextFromContext(ctx).TraceID().String())
}
