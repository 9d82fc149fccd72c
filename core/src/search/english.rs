//! What search knows of English: stems, irregular forms and words that carry no topic.

use std::borrow::Cow;
use std::sync::OnceLock;

use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::{FxHashMap, FxHashSet};

/// Irregular forms, each group led by its base form. Forms that are also common nouns ("left", "rose") are left out.
const IRREGULAR: &str = "eat ate eaten,become became,begin began begun,buy bought,break broke broken,bring brought,\
    build built,come came,catch caught,child children,choose chose chosen,deal dealt,drink drank drunk,\
    draw drew drawn,drive drove driven,fall fell fallen,feed fed,foot feet,feel felt,fly flew flown,\
    forget forgot forgotten,fight fought,find found,freeze froze frozen,give gave given,go went gone goes,\
    get got gotten,grow grew grown,hear heard,hold held,hide hid hidden,hang hung,keep kept,know knew known,\
    learn learnt,lend lent,lose lost,make made,mean meant,man men,meet met,mouse mice,pay paid,run ran,\
    ride rode ridden,say said,sing sang sung,sit sat,see saw seen,send sent,shoot shot,show shown,sleep slept,\
    sell sold,seek sought,spend spent,speak spoke spoken,steal stole stolen,stand stood,swim swam,take took taken,\
    teach taught,tooth teeth,think thought,throw threw thrown,tell told,understand understood,wake woke,\
    woman women,win won,wear wore worn,write wrote written";

/// Function words, with the commonest of Chinese, for which single characters are searched too.
const STOP_WORDS: &str = "a about after again all also am an and any are as at be because been before being between \
    both but by can could did do does doing done during each for from had has have having he her here hers herself \
    him himself his how i if in into is it its itself just many may me might more most much must my myself no nor not \
    of on once only or other our ours out over own please shall she should so some such than that the their theirs \
    them themselves then there these they this those through to too until up us very was we were what when where \
    which while who whom whose why will with would you your yours 的 了 是 在 我 你 他 她 它 们 吗 呢 吧 和 有 不 \
    这 那 哪 个 什 么 什么 一";

/// Words that place what is said in time.
const TIME_WORDS: &str = "ago day days last lately month months next recently since today tomorrow tonight week \
    weekend weekends weeks year years yesterday";

pub(super) const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
pub(super) const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];

/// The term under which a folded word is indexed.
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    if word.len() < 3 || !word.bytes().all(|b| b.is_ascii_lowercase()) {
        return Cow::Borrowed(word);
    }
    Stemmer::create(Algorithm::English).stem(tables().base_forms.get(word).copied().unwrap_or(word))
}

pub(super) fn is_stop_word(word: &str) -> bool {
    tables().stop_words.contains(word)
}

pub(super) fn is_time_word(word: &str) -> bool {
    tables().time_words.contains(word)
}

struct Tables {
    base_forms: FxHashMap<&'static str, &'static str>,
    stop_words: FxHashSet<&'static str>,
    time_words: FxHashSet<&'static str>,
}

fn tables() -> &'static Tables {
    static TABLES: OnceLock<Tables> = OnceLock::new();
    TABLES.get_or_init(|| {
        let groups = IRREGULAR.split(',').filter_map(|group| group.split_once(' '));
        Tables {
            base_forms: groups.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect(),
            stop_words: STOP_WORDS.split(' ').collect(),
            time_words: TIME_WORDS.split(' ').chain(WEEKDAYS).chain(MONTHS).filter(|&word| word != "may").collect(),
        }
    })
}
