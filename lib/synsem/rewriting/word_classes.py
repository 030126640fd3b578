"""Classes of English words that decide where a construction fits. Verbs and nouns stand as lemmas."""


def _set(words: str) -> frozenset[str]:
    return frozenset(word.replace("_", " ") for word in words.split())


# Pronouns and quantifiers
OBJECT_CASE = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them"}
SUBJECT_CASE = {"me": "I", "him": "he", "her": "she", "us": "we", "them": "they"}
REFERENT = (
    dict.fromkeys(("he", "him", "his"), "he")
    | dict.fromkeys(("she", "her", "hers"), "she")
    | dict.fromkeys(("it", "its"), "it")
    | dict.fromkeys(("they", "them", "their", "theirs"), "they")
    | dict.fromkeys(("i", "me", "my"), "i")
    | dict.fromkeys(("we", "us", "our"), "we")
    | dict.fromkeys(("you", "your"), "you")
)
NEGATIVE = _set("not n't never no nobody nothing none neither nor hardly scarcely barely rarely seldom few")
NEEDS_NEGATION = _set("any anyone anybody anything anywhere anymore either ever yet whatsoever")
UNIVERSAL = _set("every each all everyone everybody everything both most")
INDEFINITE = _set("a an some several many few another more someone somebody something plenty lot lots enough")
PLURAL = _set("we us they them you these those both many several few others people police")
COUNTED_BY_ITS_NOUN = _set(
    "some all most any none half lot plenty rest majority % percent more number couple"
)

# Verbs
NO_PASSIVE = _set("""
    be have get cost weigh lack resemble fit suit become mean equal total measure last contain comprise seem
    remain want like wish mind let await befall span number average stand sleep seat feature boast marry date
    meet need involve consist prove go come turn look sound taste smell feel try bear possess concern matter
    escape flee near exit enter leave join graduate depart quit survive constitute form fail miss say hope
    guess bet owe include deserve beg wonder reckon suffer care thank love hate prefer afford border retire
    star decrease talk
""")
PASSIVE_WITH_THINGS = _set("leave form miss meet love hate")  # but not with places, or with I or we
OBJECT_AND_INFINITIVE = _set("""
    ask persuade force allow urge order tell advise invite encourage require permit instruct convince teach
    warn enable compel hire train appoint choose select send inspire prompt authorise authorize expect remind
""")
OBJECT_AND_NAME = _set("call name elect appoint consider declare deem crown paint dub nickname label rate")
RECIPIENT_PASSIVE = _set("give offer send award grant tell teach show hand pay promise deny ask charge issue")
STIRS = _set("""
    surprised alarmed amazed impressed annoyed shocked disappointed puzzled frightened delighted amused moved
    confused startled irritated fascinated disturbed offended embarrassed astonished thrilled overwhelmed
""")
USES_TIME = _set("choose announce celebrate schedule postpone extend mark change open end ruin waste fix")
PLANNING = _set("need have go want like plan")  # before an infinitive
ASPECTS = _set("start begin continue have go need use seem appear manage tend get be come keep stop")
LIGHT = _set("take make give do pay keep lose catch set hold put lay cast shed play change gain find run")
IDIOMS = _set("""
    take_place take_part take_time take_care take_look take_turn take_while take_hour take_minute take_day
    take_week take_month take_year take_second take_age take_bus take_train take_taxi take_stair take_seat
    take_nap take_shower take_bath take_walk take_break take_name take_toll take_form take_chance take_lot
    make_sense make_way make_debut make_difference make_living make_friend make_home make_appearance make_day
    do_job do_best do_trick do_thing kick_bucket lose_way lose_life lose_temper lose_mind catch_cold
    keep_eye change_mind play_role play_part run_risk spend_time spend_year spend_day spend_night
    spend_hour spend_life spend_week spend_month shake_head hit_road see_point know_way reach_age
    give_access give_shape cry_wolf close_rank see_doctor
    take_breath take_step give_groan give_sigh give_cry give_shout give_laugh hold_degree hold_breath
    give_hand give_call give_try give_look give_ring give_break give_headache give_shot give_chance give_lift
    give_ride give_idea give_birth give_rise give_way give_go give_hug give_kiss give_creep give_time
    give_impression give_feeling give_attitude give_run give_push give_wash give_shake give_stir give_smile
    teach_lesson pay_attention pay_visit pay_tribute pay_homage show_way show_door bring_end tell_time
""")
GIVES_TO = _set("""
    give hand lend loan offer award grant owe sell teach tell show read pay feed serve promise pass assign
    allocate issue rent lease sing quote
""")
SENDS_TO = _set(
    "send bring mail email e-mail text fax post ship forward throw toss kick slide wire write take"
)
MAKES_FOR = _set("buy bake cook make knit build find get fetch pour order book sew fix draw reserve brew")
NO_PREPOSITIONAL_FORM = _set("take kick post")  # with two objects, these mean something else
MOVES_ALONG = _set("""
    go come run walk climb look fall jump get_on get_off get_over get_in get_down drive_up drive_down step
    swim fly sail travel live stay sit stand stumble see have make_up give_off put_up take_up
    take_on let_out find_out pick_on keep_on keep_up carry_on take_in turn_in_to start_off end_up
    show_up bring_on eke_out bring_about seek_out point_out round_out take_after call_on call_up_on run_up
""")
PARTICLES = _set("up down out off in on over away back aside apart together")
NEEDS_PLACE_OR_TIME = _set("""
    be live put place lie stay arrive bear locate situate base set result participate believe invest engage
    specialise specialize succeed fail involve include consist occur happen date last remain stand sit reside
    store keep leave end belong look aim appear feature star land bury lay hang settle grow schedule postpone
    delay wait continue spend interest find mention list describe publish enrol enroll fall come exist
    originate hold take stop depend rely focus name
""")
NEEDS_TIME = _set("be bear occur happen date last schedule postpone delay wait due continue extend set plan")
PLACING = _set("stack park place put leave lay set stand seat situate locate build find hang bury plant keep")
TAKES_A_CLAUSE_LATE = _set("""
    take cost help matter hurt pay surprise worry bother annoy amaze shock please remain become seem feel
    sound prove puzzle upset sadden strike occur show know note say report suggest establish decide require
""")

# Nouns, adjectives and adverbs
TIMES = _set("""
    monday tuesday wednesday thursday friday saturday sunday mondays tuesdays wednesdays thursdays fridays
    saturdays sundays january february march april may june july august september october november december
    morning afternoon evening night day week weekend weekday month year decade century hour minute second
    moment quarter season spring summer autumn fall winter dawn dusk noon midday midnight sunrise sunset today
    tomorrow yesterday tonight time period era age end beginning start past future term semester christmas
    easter holiday o'clock a.m. p.m. a.m p.m am pm now then deadline lunchtime bedtime daybreak nightfall
    fortnight meantime outset lunch breakfast dinner while
""")
MEANS = _set("""
    email e-mail mail post phone telephone text fax hand car bus train air sea road rail boat ship plane foot
    mistake accident chance default design name means way far cheque check card courier force nature birth
    percent % half third factor margin point amount vote majority degree inch metre meter mile size type date
    itself himself herself themselves bicycle bike taxi ferry tram subway metro truck lorry
""")
SPOTS = _set("""
    door window wall gate fence river lake road roadside side sea shore fire fireplace bed entrance exit pool
    sink desk table stair counter bridge path beach stream pond station tree stove kerb curb wayside corner
""")
PLACES = SPOTS | _set("""
    room kitchen garden park city town village country office school hospital house home hotel restaurant shop
    store street area region world airport library museum church lab laboratory factory market field forest
    hall yard valley harbour harbor camp university college meeting conference party ceremony festival
    ceiling floor roof shelf fridge bedroom bathroom hallway cupboard drawer porch lawn shed cellar
    experiment study trial case class court cafe café gym farm warehouse garage basement attic north south
    east west centre center district neighbourhood neighborhood building apartment flat studio theatre theater
""")
TITLES = _set("mr mrs ms miss dr prof professor senator president sir captain judge aunt uncle lady lord")
KIN = _set("mum mom dad mummy mommy daddy grandma grandpa granny")  # names, when they stand alone
PEOPLE = TITLES | _set("""
    man woman child boy girl person people baby kid friend mother father mum mom dad parent son daughter
    brother sister wife husband grandmother grandfather grandma grandpa cousin nephew niece neighbour neighbor
    colleague boss manager teacher student pupil doctor nurse patient customer client guest visitor driver
    owner author writer officer guard coach player worker employee waiter waitress chef clerk lawyer engineer
    scientist researcher artist farmer landlord tenant passenger tourist volunteer member leader director
    minister king queen soldier pilot guide plumber technician assistant editor reader user partner twin
    chairman mayor secretary witness applicant candidate shareholder buyer seller resident stranger someone
""")
GROUPS = _set("""
    team family company firm bank council committee class crew staff audience public police government club
    board jury charity department agency court dog cat everyone everybody group crowd
""")
PASSING_STATES = _set("""
    available missing present absent open free vacant left ready awake asleep afoot sick ill alive visible
    loose outstanding pending wrong stuck due here there outside inside upstairs downstairs nearby ahead
""")
OF_QUESTIONS = _set("unclear matter matters mystery unknown clear uncertain irrelevant known obvious")
TIME_ADVERBS = _set("""
    yesterday today tomorrow tonight now later recently afterwards afterward sometimes occasionally ago soon
    overnight eventually nowadays lately initially originally currently earlier suddenly slowly carefully
    quietly quickly gradually gently previously
""")
COMMENTS = _set("""
    unfortunately fortunately luckily sadly however though apparently obviously frankly honestly hopefully
    surprisingly thankfully nevertheless nonetheless meanwhile actually evidently ironically naturally
""")
HEDGES = COMMENTS - _set("however though actually meanwhile naturally") | _set("""
    perhaps maybe probably certainly sure surely presumably please just
""")
EARLY_ADVERBS = HEDGES | _set(
    "definitely clearly only usually finally eventually really simply possibly currently recently likely"
)
OF_THE_SUBJECT = _set("""
    reluctantly willingly gladly happily eagerly together alone all both each personally rather better jointly
""")
FOCUSING = _set("only even just especially mainly mostly particularly not also partly simply")
CONNECTIVES = _set(
    "example instance fact course addition result contrast hand general short brief particular"
)
CIRCUMSTANCES = _set("""
    on_way as_part as_result with_help with_support with_aid with_permission on_behalf for_reason for_time
    under_leadership under_direction under_law under_rule under_condition at_age at_request at_temperature
    at_pressure at_speed in_response in_addition in_general in_practice in_theory in_case in_event in_spite
""")
LINKS = _set("""
    if when because although though while whilst after before until till unless since once whenever as
    whereas provided wherever
""")
OUTSIDE_NEGATION = _set("if unless although though until when since despite according while")
ALWAYS_ADJUNCT = _set(
    "during despite after before since until according because due throughout unlike thanks given"
)
PLACE_WORDS = _set("""
    in on at under behind beside near inside outside above below between by across along around among over
    beneath underneath next within
""")
