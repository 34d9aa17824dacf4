/** Model-written comments in nine languages. Entries are separated by a bar or a line break. */
const parseList = (text: string) => text.split(/[|\n]/).flatMap((entry) => entry.trim() || [])

/** Placeholders that are recognizable in any position. */
export const PLACEHOLDERS = {
  en: parseList(`... existing code ... | rest of the file unchanged | keep the rest as is | ... other methods | ...
    everything below stays exactly as it was | (no changes to the remaining handlers) | [previous implementation]
    the other functions are the same as before | body omitted | snip | <unchanged> | same as in the original file
    your existing logic goes here | remaining routes left untouched | ...and so on for the other cases
    helpers elided for brevity | nothing changed below this line | original code continues here | [40 lines hidden]
    unchanged: parseHeader, parseBody, parseFooter | insert the previous validation here | as above
    all other exports remain | leaving the rest alone | Existing imports | *** NO CHANGES BELOW ***
    keep existing code (the form, its handlers and the footer) | Download logic remains the same
    code truncated to save space | I have not modified the remaining methods | paste the old body back in here
    the rest is identical to the previous version | other tests not shown | (existing styles preserved)
    retain all current settings | ... more cases ... | etc. | implementation as before, only the name differs
    unchanged from here on | remainder of class not repeated | ... (middle part skipped) ... | same logic as earlier`),
  zh: parseList(`其余代码保持不变 | 此处省略 | ...原有逻辑... | 其他方法同上 | 以下内容不变 | 省略若干行 | （略） | 保留原来的实现
    这里是之前的代码 | 剩下的部分照旧 | 为节省篇幅，不再赘述 | 后面的函数没有改动 | 原有校验逻辑，未作修改 | 与上一版一致
    其它字段略 | 中间部分省略 | 请保留现有的路由 | 此处代码无需修改 | 其餘程式碼維持不變 | 同前 | 原封不动 | 其余配置项沿用原文件
    这部分跟原来一样 | 省略 getter 和 setter | ……其他业务逻辑…… | 把原来的代码粘贴到这里 | 已有方法不再重复列出`),
  ja: parseList(`既存のコード | 以下省略 | 残りの処理は変更なし | 他のメソッドはそのまま | （中略） | ここは以前と同じです
    元の実装をここに貼り付け | 長いので割愛します | 以降は従来通り | その他の設定は変更ありません`),
  ko: parseList(`기존 코드 유지 | 이하 생략 | 나머지 코드는 동일 | 다른 메서드는 그대로 | (중략) | 이전과 같음 | 변경 사항 없음
    여기에 기존 로직이 들어갑니다 | 나머지 부분은 수정하지 않음 | 지면 관계상 생략합니다`),
  ru: parseList(`остальной код без изменений | ... существующий код ... | далее как раньше | другие методы остаются прежними
    реализация опущена для краткости | здесь ваш старый код | всё остальное не меняется | оставить как есть | то же, что и выше`),
  es: parseList(`el resto del código sigue igual | ... código existente ... | sin cambios | los demás métodos se mantienen
    omitido por brevedad | aquí va la lógica anterior | lo demás queda como estaba | misma implementación que antes`),
  pt: parseList(`o restante do código permanece igual | ... código existente ... | sem alterações | mantenha os outros métodos
    omitido por brevidade | a lógica anterior continua aqui | o resto fica como está | mesma implementação de antes`),
  de: parseList(`restlicher Code unverändert | ... bestehender Code ... | wie gehabt | die übrigen Methoden bleiben gleich
    aus Platzgründen ausgelassen | hier kommt die bisherige Logik | ab hier keine Änderungen | Rest wie zuvor`),
  fr: parseList(`le reste du code est inchangé | ... code existant ... | comme avant | les autres méthodes restent identiques
    omis par souci de concision | insérer ici l'ancienne logique | aucune modification ci-dessous | la suite ne change pas`),
}

/** Placeholders that are recognizable only by their position. */
export const UNFAMILIAR = parseList(`you know what belongs in this spot | the usual dance | business rules 

  lots of arithmetic | pricing and tax computation | 一大堆计算 | 你懂的 | いつものやつ |  тут много всего
  lo de siempre | aquela coisa toda | das Übliche | tout le tralala  | resto invariato`)

/** Comments on the code below them, in the words that placeholders use. */
export const ORDINARY = {
  en: parseList(`Keep the rest sorted by date | Return the input unchanged if it is empty | Reuse the existing connection
    Skip the remaining items once the budget is spent | Same check as in the parser, but for dates | Preserve the original order
    Merge with the existing settings | The rest of the line is a comment | Other errors are fatal | Wait for more data...
    When omitted, the port defaults to 80 | Existing users keep their plan | Long titles are truncated | Loading...
    Compare against the previous version | Call the original implementation first | Leave the header untouched
    This mirrors existing code in the importer | The hash stays the same across restarts | Copy the remaining bytes
    Restore the previous state on failure | Hidden files are skipped | Nothing changed, so skip the write
    Keep existing behaviour for old clients | Update existing user | Handle the other cases | 1, 2, 4, 8, ...
    Export the existing functions | Same as above, but for writes | Unchanged rows are not sent | Process the rest`),
  zh: parseList(`其余情况返回空 | 保持顺序不变 | 如果省略该参数则使用默认值 | 复用已有连接 | 保留两位小数 | 与旧版本保持兼容 | 其他线程等待锁
    超出部分用省略号显示 | 先备份原有配置 | 计算剩余时间 | 忽略大小写 | 密码不变时跳过校验 | 处理其他类型的消息 | 覆盖现有文件
    调用原有方法 | 加载中... | 两次输入必须一致 | 重试策略 | 合并相同的记录 | 更新配置（与之前相同）`),
  ja: parseList(
    `省略時は既定値を使う | 残りの件数を数える | 既存のファイルを上書きする | 値が同じなら何もしない | 入力をそのまま返す`,
  ),
  ko: parseList(
    `생략하면 기본값을 사용 | 나머지를 계산한다 | 기존 파일을 덮어쓴다 | 값이 동일한 경우 건너뜀 | 연결을 유지한다`,
  ),
  ru: parseList(
    `Вычисляем остаток от деления | Если файл не изменился, выходим | Обновляем существующую запись | Остальные ошибки пробрасываем`,
  ),
  es: parseList(
    `Calcula el resto de la división | Devuelve la lista sin cambios | Actualiza el registro existente | Mantiene la sesión abierta`,
  ),
  pt: parseList(
    `Calcula o tempo restante | Retorna o valor sem alterações | Sobrescreve o arquivo existente | Mantém a conexão aberta`,
  ),
  de: parseList(
    `Berechnet die restliche Zeit | Gibt den Wert unverändert zurück | Vorhandene Datei überschreiben | Reihenfolge beibehalten`,
  ),
  fr: parseList(
    `Calcule le reste de la division | Renvoie la valeur inchangée | Écrase le fichier existant | Garde la connexion ouverte`,
  ),
}

/** Comments that explain a removal. */
export const EXPLANATIONS = {
  en: parseList(`moved to pricing.ts | no longer needed | intentionally empty | the gateway validates this | nothing to do here
    old implementation removed | handled by the middleware | see billing/totals.ts | dropped with the v1 API | no-op
    deprecated since 3.0 | the ORM does this for us | superseded by the new scheduler | was dead code | left blank on purpose
    retries are the client's job | not required after the migration | the existing helper covers this case
    this check is done upstream | caching was causing stale reads | feature flag retired | logic lives in the base class
    already validated by the schema | cleanup is automatic | subclasses may override | we don't support IE11`),
  zh: parseList(`已移至 pricing.ts | 不再需要 | 故意留空 | 校验改由网关负责 | 旧逻辑已删除 | 该功能已下线 | 这里什么都不用做 | 已合并到基类
    框架会自动处理 | 已废弃 | 详见 utils.ts | 中间件已经做过校验`),
  ja: parseList(`pricing.ts に移動しました | 不要になったため削除 | 意図的に空にしている | 検証はゲートウェイ側で行う`),
  ko: parseList(`pricing.ts로 이동함 | 더 이상 필요 없음 | 의도적으로 비워 둠 | 검증은 게이트웨이에서 처리`),
  ru: parseList(`перенесено в pricing.ts | больше не нужно | намеренно пусто | проверку теперь делает шлюз`),
  es: parseList(`movido a pricing.ts | ya no es necesario | vacío a propósito | la validación se hace en el servidor`),
  pt: parseList(
    `movido para pricing.ts | não é mais necessário | vazio de propósito | a validação é feita no servidor`,
  ),
  de: parseList(`nach pricing.ts verschoben | nicht mehr nötig | absichtlich leer | die Prüfung erfolgt im Gateway`),
  fr: parseList(
    `déplacé dans pricing.ts | n'est plus nécessaire | volontairement vide | la validation se fait côté serveur`,
  ),
}
