const MB = 1024 * 1024;

export const LIMITS = {
  controlFileBytes: 16 * MB,
  phases: 50_000,
  textBytes: MB,
  yamlDepth: 64,
  idLength: 200,
  newFileBytes: 50 * MB,
  replyBytes: 8000,
  /** What one reply holds of a reviewer's comments. */
  reviewPageBytes: 3500,
} as const;
