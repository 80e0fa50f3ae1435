import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const CODEX = (url) => `model_provider = "scripted"
check_for_update_on_startup = false
analytics = { enabled = false }
feedback = { enabled = false }
otel = { metrics_exporter = "none" }
# The projects of these tests lie in /tmp, all of which its sandbox would leave open.
sandbox_workspace_write = { exclude_slash_tmp = true }
features = { plugins = false, apps = false }
model_providers.scripted = { name = "Scripted", base_url = "${url}/v1", env_key = "SCRIPTED_KEY" }
`;

/** Settles the four programs in a throw-away home, with the scripted model as their only one. Gives their variables. */
export function furnish(home, url) {
  const files = {
    '.claude.json': '{}',
    '.codex/config.toml': CODEX(url),
    '.gemini/settings.json': JSON.stringify({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' } },
    }),
    '.config/opencode/opencode.json': JSON.stringify({
      autoupdate: false,
      enabled_providers: ['anthropic'],
      model: 'anthropic/claude-sonnet-4-5',
      provider: { anthropic: { options: { baseURL: `${url}/v1` } } },
      share: 'disabled',
    }),
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), text);
  }
  const off = ['AUTOUPDATE', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD', 'MODELS_FETCH'];
  return {
    ANTHROPIC_API_KEY: 'scripted',
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
    GEMINI_API_KEY: 'scripted',
    GEMINI_TELEMETRY_ENABLED: 'false',
    GOOGLE_GEMINI_BASE_URL: url,
    SCRIPTED_KEY: 'scripted',
    npm_config_offline: 'true',
    ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
  };
}
