/** The sizes are those of DSH's Settings button and dialog. The variables with fallbacks exist only on DSH 0.2. */
export const TRIGGER_STYLE = `
.selfwake-trigger {
  position: relative; box-sizing: border-box; flex: 1; display: flex; align-items: center; gap: 8px; min-width: 0;
  height: 42px; margin: 4px -2px -4px; padding: 0 10px 0 8px; border: 0; border-radius: var(--dsw-radius-md, 12px);
  background: none; color: var(--dsw-alias-label-primary); font: inherit; font-size: 14px; line-height: 22px; cursor: pointer;
}
.selfwake-trigger:hover { background: var(--dsw-alias-interactive-bg-hover); }
.selfwake-trigger svg { flex: none; }
.selfwake-trigger-label { flex: 1; overflow: hidden; text-align: left; text-overflow: ellipsis; white-space: nowrap; }
.selfwake-trigger[data-wide=false] {
  flex: none; justify-content: center; width: 36px; height: 36px; margin: 8px 0 0; padding: 0; border-radius: var(--dsw-radius-md, 50%);
}
.selfwake-unread-count {
  box-sizing: border-box; min-width: 18px; padding: 0 5px; border-radius: 9px; corner-shape: round; font-size: 11px; font-weight: 600; line-height: 18px;
  background: var(--dsw-alias-label-primary); color: var(--dsw-alias-bg-layer-2); text-align: center;
}
[data-wide=false] > .selfwake-unread-count { position: absolute; top: -3px; right: -5px; scale: .85; }
`

export const DIALOG_STYLE = `
.selfwake-report {
  --timeline-width: 180px;
  box-sizing: border-box; width: 800px; max-width: calc(100vw - 48px); max-height: calc(100dvh - 48px); margin: auto; padding: 0;
  border: 0; border-radius: var(--dsw-radius-panel, 24px); outline: none; overflow: hidden; background: var(--dsw-alias-bg-layer-2);
  box-shadow: var(--dsw-elevation-prominent, var(--dsw-shadow-lv3));
}
.selfwake-report[open] { display: flex; flex-direction: column; }
.selfwake-report::backdrop { background: var(--dsw-alias-bg-mask-1); backdrop-filter: var(--dsw-mask-blur); }
.selfwake-report > header { display: flex; align-items: start; gap: 12px; padding: 22px 24px 8px; }
.selfwake-report > header > div { flex: 1; }
.selfwake-report h2 { margin: 0; font-size: 16px; font-weight: 500; line-height: 24px; }
.selfwake-report .selfwake-close { display: grid; place-items: center; flex: none; width: 28px; height: 28px; border-radius: var(--dsw-radius-sm, 50%); }
.selfwake-report .selfwake-close:hover { background: var(--dsw-alias-interactive-bg-hover); }
.selfwake-sections { display: grid; grid-template-columns: minmax(0, 1fr); gap: 14px; padding: 8px 24px 24px; outline: none; overflow-y: auto; }
.selfwake-sections h3 { margin: 0 0 6px; color: var(--text-secondary); font-size: 12px; font-weight: 500; }
.selfwake-sections section > ul { border: var(--border); border-radius: 12px; overflow: hidden; }
.selfwake-sections li { list-style: none; }
.selfwake-conversation { position: relative; padding: 10px 14px; }
.selfwake-conversation + .selfwake-conversation { border-top: var(--border); }
.selfwake-conversation:has(.selfwake-open:hover) { background: var(--dsw-alias-interactive-bg-hover); }
.selfwake-report .selfwake-open { display: flex; flex-wrap: wrap; align-items: baseline; gap: 0 10px; width: 100%; text-align: left; }
.selfwake-open::after { content: ''; position: absolute; inset: 0; }
.selfwake-open strong { font-size: 14px; font-weight: 500; line-height: 22px; }
.selfwake-heading { display: grid; grid-template-columns: minmax(0, 1fr) var(--timeline-width); align-items: center; gap: 2px 16px; }
.selfwake-timeline { width: 100%; height: 12px; overflow: visible; }
.selfwake-timeline line { stroke: var(--tone, var(--dsw-alias-border-l2)); stroke-width: 4; stroke-linecap: round; }
.selfwake-timeline g line { opacity: .35; }
.selfwake-timeline circle { fill: var(--tone); }
.selfwake-row { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: 0 10px; margin-top: 2px; color: var(--text-secondary); }
.selfwake-row > :not(time) { grid-column: 2; }
.selfwake-row time { color: var(--text-tertiary); font-variant-numeric: tabular-nums; white-space: nowrap; }
.selfwake-row[data-unread=true] > p { color: var(--text); }
.selfwake-row .bridle-backup { position: relative; pointer-events: none; }
.selfwake-row .bridle-backup :is(button:not([aria-disabled=true]), output, pre) { pointer-events: auto; }
.selfwake-unread-mark { display: inline-block; width: 6px; height: 6px; margin-left: 6px; border-radius: 50%; corner-shape: round; background: var(--tone); vertical-align: 1px; }
@media (max-width: 560px) {
  .selfwake-report { max-width: calc(100vw - 16px); }
  .selfwake-report > header, .selfwake-sections { padding-inline: 14px; }
  .selfwake-heading { grid-template-columns: minmax(0, 1fr); }
}
`
