// A terminal sends the letter that a key types, and not which key it was. These tables lead back to the key.
import type { KeyEvent } from '../../../terminal/input.ts';
import { characterKey } from '../../../terminal/key-names.ts';

const KEYS = "qwertyuiop[]asdfghjkl;'zxcvbnm,./`";
const SHIFTED = 'QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?~';

/** What each of `KEYS` types, or a space. Where two layouts have one letter, the earlier counts. */
const LAYOUTS = {
  russian: 'йцукенгшщзхъфывапролджэячсмитьбю ё',
  ukrainian: '           ї і        є',
  belarusian: '        ў',
  serbian: 'љњ         ђ      ј  чћ џ',
  greek: ' ςερτυθιοπ  ασδφγηξκλ  ζχψωβνμ',
  hebrew: '  קראטוןםפ  שדגכעיחלךף זסבהנמצתץ',
  arabic: 'ضصثقفغعهخحجدشسيبلاتنمكطئءؤر ىةوزظذ',
  persian: '           چ  ی      کگ',
  thai: 'ๆไำพะัีรนยบลฟหกดเ้่าสวงผปแอิืทมใฝ',
  korean: 'ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔ  ㅁㄴㅇㄹㅎㅗㅓㅏㅣ  ㅋㅌㅊㅍㅠㅜㅡ',
};

function latinFor(character: string): string | undefined {
  const lower = character.toLowerCase();
  const place = Object.values(LAYOUTS)
    .map((letters) => letters.indexOf(lower))
    .find((index) => index >= 0);
  return place === undefined ? undefined : (lower === character ? KEYS : SHIFTED)[place];
}

/** The same key on a US layout, if this one typed a letter of another script. */
export function onLatinLayout(event: KeyEvent): KeyEvent {
  const latin = event.key > '\x7f' && latinFor(event.key);
  return latin ? characterKey(latin, event.mods) : event;
}
