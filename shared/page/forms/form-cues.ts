/**
 * Words that mean the same in many languages and in programmers' names. The classifier weighs the
 * meaning, so what it learned from English forms holds for a Japanese one. `^` and `$` mark a word's ends.
 */
const CUES = {
  search: `search srch ^find ^look$up lookup you$looking$for ^such suche busca busq buscar recherch cherch ^cerca ricerca zoek szukaj pesquis
    ^sök ^søk ^søg hledat hledá vyhled keres ^haku ^hae$ ^ara$ ^arama ^cari$ caut поиск найти искать пошук poisk
    αναζήτ بحث جستجو חיפוש חפש 検索 探す さがす 絞り込 絞込 調べる kensaku 搜索 搜尋 查询 查詢 查找 搜一 검색 찾기 ค้นหา tìm$kiếm`,
  query: `^q$ ^s$ ^k$ ^kw$ ^wd$ ^qt$ query keyword ^keys$ ^term$ ^words?$ freeword phrase stichwort suchbegriff palabra
    キーワード フリーワード 語句 关键 關鍵 키워드 запрос`,
  filter: 'filter refine ^facet categor ^genre カテゴリ ジャンル 条件 分類 分类 категор',
  login: `log$?in log$?on sign$?in sign$?on ^auth$ authentic einlog connexion connecter iniciar$ses ^entrar ingresar acced
    inloggen zaloguj logowanie přihl giriş войти вход логин ログイン ログオン サインイン 登录 登錄 登入 登陆 로그인 đăng$nhập`,
  remember: `remember keep$me stay$signed stay$logged auto$?login persistent recordar souvenir запомн 保持 記憶 次回から
    自動ログイン 自动登录 记住`,
  register: `regist sign$?up ^join create$(?:an$|my$|your$|new$|free$)*(?:account|user|profile) new$?(?:account|user|customer)
    enroll inscri cadastr crear$cuenta iscri rejestr kayıt регистр 登録 入会 アカウント(?:を|の)?作成
    注册 註冊 회원가입 đăng$ký`,
  recover: `forgot forget lost$?(?:your$)?pass reset recover remind retriev send$?pass vergessen oubli olvid recuper esquec dimentic
    vergeten przypomn забыл восстанов напомн 忘れ 再設定 再発行 リセット リマインダ 找回 忘记 忘記 重置 재설정`,
  password: `passw ^pass$ ^pwd ^pw$ kennwort contraseña ^clave mot$de$passe senha wachtwoord hasło heslo şifre парол パスワード
    暗証 密码 密碼 비밀번호 mật$khẩu`,
  confirm:
    'confirm repeat retype ^re$enter again verif wiederhol bestätig repet повтор подтвер 確認 再入力 确认',
  user: `user ^uid$ account member benutzer usuario utilisateur utente пользовател ユーザ 会員 アカウント 用户 帐号 账号 아이디`,
  email: 'e$?mail ^mail correo courriel почт メール メアド 邮箱 邮件 郵件 이메일',
  newsletter: `news$?letter subscri mailing mailchimp list$manage mc$embedded klaviyo feedburner convertkit substack mailerlite
    opt$?in$ inbox abonn suscri boletín nieuwsbrief infolettre подпис рассылк メルマガ メールマガジン ニュースレター 読者登録 購読 配信 mailmag
    magazine 订阅 訂閱 구독 뉴스레터`,
  contact: `contact kontakt contato contatt feedback inquir enquir get$in$touch ^demo$ ^quote$ обратн связ 問い?合 問合せ お問 toiawase
    ご相談 ご意見 ご質問 資料請求 联系 聯絡 문의 liên$hệ`,
  message: `message comment ^reply ^subject ^question ^msg nachricht kommentar betreff mensaje coment asunto mensagem messaggio bericht
    wiadomo сообщен коммент отзыв メッセージ コメント 件名 本文 内容 留言 评论 댓글`,
  send: '^send ^post$ senden envia envoyer invia verstuur wyślij отправ 送信 投稿 发送 提交 보내기',
  name: `^name$ (?:first|last|full|your|sur|nick)$?name ^[fl]name ^author$ vorname nachname nombre apellido ^nom$ prénom ^nome$ ^naam
    ^имя фамил 名前 氏名 フリガナ ふりがな 姓名 이름`,
  phone: 'phone ^tel$ telef teléf téléph mobile телефон 電話 电话 手机 전화',
  company: 'company organi[sz]ation firma empresa 会社 貴社 法人 公司',
  terms: '^terms agree ^accept privacy consent ^agb$ datenschutz 規約 同意 个人信息',
  cart: `cart basket add$?to$?bag ^buy purchase checkout ^order$now warenkorb kaufen bestell panier acheter carrito comprar carrinho
    carrello winkelwagen koszyk košík sepet корзин купить заказ カート かご カゴ 購入 注文 买 買う 购物车 장바구니 구매`,
  quantity: 'quantit ^qty ^qnt anzahl menge cantidad quantidade aantal количеств 数量 個数 수량',
  product: 'product ^sku variant ^item artikel товар 商品',
  display: '^sort order$?by per$?page ^limit$ сортир 並び 並べ 表示件数 表示順 排序',
  setting:
    'currenc language ^lang$ locale localization ^theme ^style$?id jump währung sprache idioma валют язык 言語 通貨',
  vote: '^vote ^poll survey ^rating ^quiz abstimm голос 投票 アンケート',
  leave: 'log$?out sign$?out unsubscri ^delete ^remove cookie ログアウト 解除 退会 削除',
};

const PATTERNS = Object.entries(CUES).map(([cue, words]): [string, RegExp] => [
  cue,
  new RegExp(words.replace(/\s+/g, '|').replace(/[$^]/g, ' ')),
]);

/** The cues in some lower-case words. */
export function cuesIn(words: string[]): string[] {
  const text = ` ${words.join(' ')} `;
  return PATTERNS.filter(([, pattern]) => pattern.test(text)).map(([cue]) => cue);
}
