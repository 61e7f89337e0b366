/** What an agent signs in to an OpenTelemetry collector with. */
export const TELEMETRY_HEADERS = ['', 'METRICS_', 'LOGS_', 'TRACES_'].map(
  (kind) => `OTEL_EXPORTER_OTLP_${kind}HEADERS`,
);
