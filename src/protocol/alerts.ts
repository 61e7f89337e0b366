/** What the host tells clients about panes that need their user. */
export interface AlertEvents {
  bell: Record<string, never>;
}
