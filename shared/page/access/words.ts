/** What sites call logging in, logging out, changing things and waiting, in the web's common languages. */

/** Lower-case letters alone, without accents, so that "Log-out »", "log_out" and "LogOut" are one word. */
export function folded(text: string): string {
  return text
    .normalize('NFKD')
    .toLowerCase()
    .replaceAll('ı', 'i')
    .replace(/\P{L}+/gu, '');
}

function vocabulary(list: string): ReadonlySet<string> {
  return new Set(list.split(/[,\n]/).map(folded).filter(Boolean));
}

export const LOG_OUT = vocabulary(`
  log out, log off, sign out, sign off, log me out, sign me out, end session
  abmelden, ausloggen, déconnexion, déconnecter, se déconnecter, me déconnecter, fermer la session
  cerrar sesión, cerrar la sesión, desconectar, desconectarse, terminar sessão, encerrar sessão, finalizar sessão, deslogar
  tanca la sessió, disconnetti, disconnettiti, disconnessione, uitloggen, afmelden, log uit, logga ut, logg ut, logg av
  log ud, log af, kirjaudu ulos, logi välja, wyloguj, wyloguj się, wylogowanie, odhlásit, odhlásit se, odhlášení
  odhlásiť, odhlásiť sa, kijelentkezés, deconectare, odjava, odjavi se, atsijungti, αποσύνδεση, çıkış yap, oturumu kapat
  выйти, выйти из системы, выйти из аккаунта, завершить сеанс, вийти, đăng xuất, log keluar, ออกจากระบบ, लॉग आउट
  साइन आउट, تسجيل الخروج, تسجيل خروج, خروج از سامانه, התנתק, התנתקות, ログアウト, サインアウト, ログオフ
  退出登录, 注销, 登出, 註銷, 安全退出, 로그아웃`);

/** Each has another meaning too, so they count only on a site where the crawl is logged in. */
export const LEAVE = vocabulary(`
  exit, quit, disconnect, abmeldung, salir, sair, esci, quitter, surt, kilépés, ieșire, çıkış, έξοδος, выход, вихід, изход
  keluar, thoát, خروج, יציאה, 退出`);

export const LOG_IN = vocabulary(`
  log in, log on, sign in, sign on, anmelden, anmeldung, einloggen, connexion, se connecter, identification
  iniciar sesión, inicio de sesión, acceder, ingresar, entrar, iniciar sessão, fazer login, accedi, accesso, inloggen
  aanmelden, logga in, logg inn, log ind, kirjaudu, kirjaudu sisään, zaloguj, zaloguj się, logowanie, přihlásit se
  přihlášení, bejelentkezés, autentificare, prijava, σύνδεση, giriş, giriş yap, oturum aç, вход, войти, авторизация
  увійти, вхід, masuk, đăng nhập, เข้าสู่ระบบ, लॉग इन, تسجيل الدخول, ورود, התחברות, ログイン, サインイン, 登录, 登入, 登錄, 로그인`);

export const CHANGE = vocabulary(`
  delete, del, remove, destroy, erase, purge, trash, untrash, discard, clear, reset, revert, rollback, undo, restore
  cancel, revoke, ban, unban, block, unblock, lock, unlock, approve, unapprove, reject, publish, unpublish, activate
  deactivate, enable, disable, toggle, subscribe, unsubscribe, watch, unwatch, follow, unfollow, like, unlike, vote
  upvote, downvote, edit, rename, move, mark, mark read, mark as read, mark all read, mark all as read, add to cart
  add to basket, add to wishlist, add to compare, empty cart
  löschen, loeschen, entfernen, bearbeiten, stornieren, abbestellen, supprimer, effacer, retirer, modifier, annuler
  se désabonner, eliminar, borrar, quitar, editar, cancelar, excluir, apagar, remover, elimina, cancella, rimuovi
  verwijderen, verwijder, radera, ta bort, slet, slett, poista, usuń, smazat, odstranit, törlés, șterge, διαγραφή, sil
  удалить, видалити, hapus, xóa, حذف, מחק, 削除, 削除する, 退会, 删除, 刪除, 삭제`);

const WAIT =
  'loading|now loading|please wait|wird geladen|lädt|laden|bitte warten|chargement|cargando|carregando|caricamento|laddar|ładowanie|načítání|yükleniyor|загрузка|đang tải|memuat|読み込み中|読込中|ロード中|加载中|正在加载|載入中|로딩 ?중|불러오는 중';
export const LOADING = new RegExp(
  `^\\s*(?:${WAIT})(?:[^.…]{0,40}(?:\\.{2,}|…+)|[.!。]?|\\W+please wait\\.?)\\s*$`,
  'iu',
);

/** Whether a text is all a placeholder: "Loading", "Loading the posts…". */
export function saysLoading(text: string): boolean {
  return text.length < 200 && LOADING.test(text);
}
