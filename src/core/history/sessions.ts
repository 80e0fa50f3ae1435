export type SessionSummary = {
  id: string;
  file: string;
  created: string;
  /** The time of its last record. */
  updated: string;
  model?: string;
  turns: number;
  /** The label of its last entry. */
  label?: string;
  bytes: number;
};
