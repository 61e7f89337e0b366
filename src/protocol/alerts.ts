export const ALERT_STATES = ['waiting', 'done', 'exited', 'undelivered', 'pr'] as const;
export type AlertState = (typeof ALERT_STATES)[number];

export interface Alert {
  title: string;
  body: string;
}

/** What the host tells clients about panes that need their user. */
export interface AlertEvents {
  /** A pane's own. */
  bell: Record<string, never>;
  alert: Alert;
}
