/**
 * The cards' stylesheet. It uses the sizes of DSH's own cards and DSH's theme variables, so it fits both themes. Each
 * card renders it in a style element: DSH's components and its way of loading stylesheets differ between versions.
 */
export const STYLE = `
.bridle {
  --border: 1px solid var(--dsw-alias-border-l2);
  --text: var(--dsw-alias-label-primary);
  --text-secondary: var(--dsw-alias-label-secondary);
  --text-tertiary: var(--dsw-alias-label-tertiary);
  --text-caption: var(--dsw-alias-label-caption);
  --border-color-active: var(--dsw-alias-label-dimmed);
  --badge-background: var(--dsw-alias-bg-module-platform);
  --background: var(--dsw-alias-bg-layer-3);
  --good: var(--dsw-alias-state-success-primary);
  --warn: var(--dsw-alias-state-warn-primary);
  --bad: var(--dsw-alias-state-error-primary);
  color: var(--text); font-size: 13px; line-height: 1.5; overflow-wrap: anywhere;
}
.bridle :where(p, h4, ul) { margin: 0; padding: 0; }
.bridle :where(fieldset) { min-width: 0; margin: 0; padding: 0; border: 0; }
.bridle :where(button) { padding: 0; border: 0; background: none; color: inherit; font: inherit; cursor: pointer; }
.bridle :where(code) { font: 11px / 18px var(--ds-font-family-code, monospace); }
.bridle :where(:focus-visible) { outline: 2px solid var(--dsw-alias-brand-primary); outline-offset: 1px; }

.bridle-card { list-style: none; border: var(--border); border-radius: 12px; background: var(--background); transition: .16s; }
.bridle-card:hover, .bridle-card[data-open=true] { border-color: var(--border-color-active); }
.bridle-card[data-open=true] { background: var(--dsw-alias-bg-layer-2); }
.bridle .bridle-header {
  display: flex; flex-wrap: wrap; align-items: center; gap: 4px 12px; width: 100%; padding: 14px 16px;
  border-radius: 12px; outline-offset: -2px; text-align: left;
}
.bridle-heading { flex: 1 1 50%; display: grid; gap: 4px; color: var(--text-tertiary); }
.bridle-heading strong { color: var(--text); font-size: 15px; font-weight: 600; line-height: 1.4; }
.bridle-chevron { flex: none; color: var(--text-tertiary); transition: rotate .16s; }
[aria-expanded=true] > .bridle-chevron { rotate: 180deg; }
.bridle-body { margin: 0 16px; border-top: var(--border); }

.bridle-badge {
  flex: none; padding: 1px 8px; border-radius: 999px; background: var(--badge-background);
  color: var(--text-secondary); font-size: 11px; font-weight: 500; line-height: 17px;
}
.bridle-hint { color: var(--text-tertiary); font-size: 12px; }
.bridle-error:not(.bridle-badge) { font-size: 12px; }
.bridle-error { color: var(--bad); }
.bridle .bridle-diagnostics p {
  margin-top: 12px; padding: 8px 12px; border-radius: 8px; font-size: 12px;
  background: var(--dsw-alias-interactive-bg-hover-danger); color: var(--bad);
}

.bridle .bridle-field, .bridle .bridle-section { display: grid; grid-template-columns: minmax(0, 1fr); gap: 6px; padding: 12px 0; border-bottom: var(--border); }
.bridle-row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.bridle-row > :first-child { flex: 1 1 96px; }
.bridle-row label, .bridle-section h4 { font-size: 13px; font-weight: 500; }
.bridle .bridle-link { flex: none; max-width: min(100%, 280px); overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--text-secondary); font-size: 12px; }
.bridle .bridle-more { display: flex; align-items: center; gap: 6px; width: 100%; padding: 12px 0; color: var(--text-secondary); }
.bridle .bridle-more[aria-expanded=true] { border-bottom: var(--border); }
.bridle .bridle-link:hover, .bridle .bridle-more:hover { color: var(--text); }

.bridle .bridle-input {
  box-sizing: border-box; width: 100%; min-height: 36px; padding: 7px 12px; border: var(--border); border-radius: 8px;
  outline: none; background: var(--background); color: inherit; font: inherit; appearance: none; resize: vertical;
}
.bridle-field :is(input, select, textarea, button):disabled { opacity: .5; cursor: not-allowed; }
.bridle-input::placeholder { color: var(--text-tertiary); }
.bridle .bridle-input:focus-visible { border-color: var(--dsw-alias-brand-primary); }
.bridle .bridle-input[aria-invalid=true] { border-color: var(--bad); }
.bridle .bridle-input[aria-invalid=true]:focus-visible { box-shadow: 0 0 0 1px var(--bad); }
.bridle-suggestions { display: flex; flex-wrap: wrap; gap: 6px; }
.bridle .bridle-suggestions button { padding: 1px 10px; border: var(--border); border-radius: 999px; font-size: 12px; }
.bridle .bridle-suggestions [aria-pressed=true] { background: var(--text); color: var(--background); }
.bridle-select { position: relative; display: flex; align-items: center; }
.bridle-select .bridle-chevron { position: absolute; right: 12px; pointer-events: none; }
.bridle .bridle-switch { flex: none; width: 36px; height: 20px; border-radius: 10px; background: var(--text-caption); }
.bridle-switch::before {
  content: ''; display: block; width: 16px; height: 16px; margin: 2px; border-radius: 50%;
  background: var(--background); transition: translate .16s;
}
.bridle .bridle-switch[aria-checked=true] { background: var(--text); }
.bridle-switch[aria-checked=true]::before { translate: 16px; }

.bridle-footer {
  display: flex; flex-wrap: wrap; align-items: center; justify-content: flex-end; gap: 8px;
  margin-top: -1px; padding: 12px 0; border-top: var(--border);
}
/* Each offset is the bottom padding of DSH's scroll container. */
.bridle-page .bridle-footer[data-busy=true] { position: sticky; bottom: -48px; background: var(--dsw-alias-bg-base); }
.bridle-card .bridle-footer[data-busy=true] { position: sticky; bottom: -24px; background: var(--dsw-alias-bg-layer-2); }
.bridle-field :is(input, select, textarea, button) { scroll-margin-top: 40px; }
.bridle-footer p { flex: 1 1 160px; }
.bridle-footer-buttons { display: flex; gap: 8px; }
.bridle-footer p:empty { position: absolute; }
.bridle .bridle-button { flex: none; padding: 5px 14px; border: var(--border); border-radius: 8px; color: var(--text-secondary); }
.bridle .bridle-button:hover { border-color: var(--border-color-active); color: var(--text); }
.bridle .bridle-button[type=submit] { border-color: transparent; background: var(--text); color: var(--background); }
.bridle .bridle-button[aria-disabled=true] { opacity: .4; pointer-events: none; }

.bridle-entries {
  display: grid; grid-template-columns: auto auto 1fr; gap: 6px; max-height: 200px; overflow-y: auto; font-size: 12px;
}
.bridle-entries li { display: grid; grid-column: 1 / -1; grid-template-columns: subgrid; }
.bridle-mark { color: var(--tone, var(--text-tertiary)); font-size: 14px; font-weight: 700; line-height: 18px; }
.bridle-entries code { display: block; color: var(--text-tertiary); white-space: pre-wrap; }
.bridle-label { margin-right: 6px; color: var(--text-secondary); white-space: nowrap; font-variant-numeric: tabular-nums; }
.bridle-backups { grid-template-columns: auto auto minmax(0, 1fr); max-height: 420px; }
.bridle-backup { display: grid; grid-template-columns: minmax(0, 1fr); gap: 4px; margin: 4px 0; }
.bridle-backup output:empty { position: absolute; }
.bridle-backup-buttons { display: flex; gap: 6px; }
.bridle .bridle-backup .bridle-button { padding: 1px 10px; font-size: 12px; }
.bridle-diff { max-height: 240px; margin: 0; padding: 4px 0; overflow: auto; border: var(--border); border-radius: 8px; }
.bridle .bridle-diff code { display: block; padding: 0 8px; color: var(--text-secondary); white-space: pre-wrap; }
.bridle-diff [data-sign='-'] { background: color-mix(in srgb, var(--bad) 14%, transparent); }
.bridle-diff [data-sign='+'] { background: color-mix(in srgb, var(--good) 14%, transparent); }
/* DSH 0.1's dialog keeps its navigation column on a phone, which leaves a card about 100 px. */
@media (max-width: 640px) {
  [role=dialog]:has(.bridle-card) { flex-direction: column; }
  [role=dialog]:has(.bridle-card) > nav { width: auto; padding-top: 12px; gap: 8px; }
  [role=dialog]:has(.bridle-card) > nav > :last-child { flex-direction: row; overflow-x: auto; }
  [role=dialog]:has(.bridle-card) > nav button { flex: none; width: auto; }
  [role=dialog]:has(.bridle-card) > nav + * { min-height: 0; }
}
.bridle [data-tone=good] { --tone: var(--good); }
.bridle [data-tone=warn] { --tone: var(--warn); }
.bridle [data-tone=bad] { --tone: var(--bad); }
`

/** Inline, because no card, and so no stylesheet, is mounted in DSH 0.2's list of plugins. */
export const LIST_BADGE_STYLE = `min-width: 0; padding: 1px 8px; border-radius: 999px; font-size: 11px; font-weight: 500;
  line-height: 17px; background: var(--dsw-alias-bg-module-platform)`
