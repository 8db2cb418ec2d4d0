"""Model-written training examples: words that tell of each topic type, and routine headlines.

Seventeen days of news hold few stories of the rarer types, and only the sports then in season.
"""

TYPE_WORDS = {
    "elections": """
        ballot by-election campaign candidacy candidate caucus challenger constituency electoral
        electorate endorsement frontrunner gerrymander gubernatorial hustings incumbent manifesto
        mayoral midterm nomination poll pollster primaries recount redistricting reelection
        referendum runoff turnout voter""",
    "scandals": """
        abuse allegation apologise bribe conflict-of-interest controversy corruption cover-up
        cronyism disgraced embezzlement ethics expenses graft harassment hearing impeach
        impropriety inappropriate inquiry irregularities kickback leaked lobbying misconduct
        mishandled misled misuse nepotism oversight plagiarism probe scandal subpoena testify
        watchdog whistleblower wrongdoing""",
    "legal": """
        acquit appeal arraign arrest arson assault attorney bail burglary cartel charged convict
        coroner courtroom custody defamation defendant detective extradite felony fraud fugitive
        guilty homicide indict inmate inquest jailed judge jury kidnap lawsuit manhunt
        manslaughter murder paedophile parole plaintiff plea police prosecutor rape robbery scam
        sentenced sheriff shoplifting smuggling stalker stolen sued suspect theft trafficking
        trial verdict warrant""",
    "natural_disaster": """
        aftershock avalanche blizzard bushfire cyclone downpour drought earthquake eruption flood
        gale hailstorm heatwave hurricane landfall landslide lava magnitude monsoon mudslide
        snowstorm storm tornado torrential tremor tsunami typhoon volcano wildfire""",
    "accident": """
        accident blaze capsize collapse collision crash derail drown electrocuted explosion
        firefighter hiker malfunction mauled mishap overturn paramedic pedestrian pile-up plunge
        rescuer shipwreck skid spill stampede trapped wreckage""",
    "violence": """
        airstrike ambush artillery assassination battlefield bombard bomber casualties clash
        counteroffensive crackdown drone frontline gunfire gunmen hostage insurgent invasion
        jihadist massacre militant militia missile mortar rebel riot shelling siege terrorist
        troops unrest""",
    "science": """
        alzheimer's antibiotic archaeologist asteroid astronaut astronomer bacteria biodiversity
        brain cancer chatbot cholesterol climate clinical comet dementia diabetes diet dinosaur
        discovery disease doctor eclipse evolution flu fossil galaxy gene glacier infection
        laboratory measles nutrition obesity orbit outbreak patient physicist protein quantum
        researcher robot scientist spacecraft species study supplement surgery symptom telescope
        therapy vaccine virus vitamin""",
    "finance": """
        acquisition bankruptcy billion bitcoin bond business buyout ceo chipmaker company consumer
        crypto currency customer debt dividend earnings economy export factory fund gdp
        inflation insurer investor ipo layoffs lender manufacturer merger mortgage pension price
        profit quarterly recession retailer revenue sales savings shareholder startup stock
        supermarket takeover tariff valuation wages""",
    "new_laws": """
        abolish amendment ban bill bylaw clause compulsory consultation decree directive
        eligibility enact guidelines law legalise legislation legislature licence mandate
        mandatory ordinance outlaw overhaul policy proposal provision reform regulation repeal
        requirement rule scheme statute veto""",
    "sports": """
        ashes athlete badminton baseball basketball batsman boxing bundesliga champion coach
        cricket cup cyclist darts defender derby fixture football formula goalkeeper golf
        grand-prix halftime hat-trick hockey innings knockout league linebacker marathon medal
        midfielder mlb mvp nascar nba ncaa nfl nhl odi olympic paralympic pitcher playoff
        quarterback roster rugby semifinal skater snooker soccer striker t20 tennis touchdown
        tournament transfer ufc volleyball wicket wimbledon winger wnba wrestling""",
    "diplomacy": """
        alliance ally ambassador annex bilateral cabinet coalition consulate delegation diplomat
        embassy envoy foreign geopolitical minister nato negotiation premier reshuffle sanctions
        sovereignty summit talks ties treaty""",
    "celebrity": """
        actor actress album artist author baby bafta bikini birthday bollywood boyfriend
        celebrity comedian concert couple dating divorce documentary dog drama dress duchess emmy
        engagement episode exhibition fans fashion festival film girlfriend grammy heartwarming
        hollywood husband influencer instagram k-pop memoir movie musician novel obituary oscar
        pet pregnant premiere presenter prince princess rapper reality romance royal sequel
        singer sitcom song theatre tiktok trailer tribute viral wedding""",
}

# Invented headlines, for the sorts of routine item that a short stream has few of.
ROUTINE_HEADLINES = """
Stocks end mixed as the Dow slips and the Nasdaq gains
Wall Street opens higher, with the S&P 500 up 0.4%
FTSE 100 closes lower as miners fall
Sensex falls 300 points and Nifty ends below its high in early trade
Seoul shares open higher on tech gains; Kospi up 0.8 percent
Hang Seng index rises 1% at midday
Nikkei ends the morning session down as the yen firms
European shares steady in thin trading
Rupee slips 5 paise against the US dollar
Dollar edges up against the euro and the yen
Gold and silver rates: check the latest price per gram in your city
Oil prices settle lower; Brent down 40 cents a barrel
Treasury yields little changed ahead of data
Today's mortgage interest rates, and the best savings account rates
Bitcoin trades flat as ether ticks higher
Forecast: sunny spells and scattered showers, with highs of 15C
Map shows how much snow is forecast in each state this weekend
Temperatures to drop below zero on Tuesday, forecasters say
Met Office forecast for the week: rain, wind and frost
Today's puzzle: tips, clues and the solution for Monday's game
Test your knowledge with this week's trivia questions
What the stars have in store for Aries, Taurus, Leo and Virgo today
Lucky numbers and the jackpot for Saturday's lottery drawing
What's on TV this week: the shows and films to stream
New movies and series coming to streaming this month
This week's new releases: books, albums and games
Events this weekend: concerts, exhibitions and markets
Sunday's football scores, results and league table
Match preview: team news, head-to-head record and lineups
Week 12 fantasy football rankings: who to start and who to sit
Playoff schedule: dates, times and TV channels for every game
Player ratings from the weekend's match
Are banks and shops open on the holiday? Opening hours and closures
School holiday list: check the dates, state by state
Exam results out: direct link and steps to download the admit card
Shoppers love this bestselling cream, and it is half price in the sale
Save big on headphones and laptops with these limited-time discounts
We tested the best mattresses, and these are the ones to buy
Our editors' favourite gifts and products to shop now
Seven stylish coats to wear this winter
Ten beautiful destinations for your next holiday
Six healthy breakfast ideas to try at home
A quick and easy weeknight dinner with five ingredients
Inspiring quotes, greetings and messages to share with friends
Baby names and their meanings
Advice column: my partner and I keep arguing. What should I do?
Here is what you need to know to start your day
Catch up on the day's biggest stories in five minutes
Five things to know this morning
The latest news bulletin: midday edition
A recap of the week, and the stories you may have missed
The day in photos: a selection from around the world
Listen to the latest episode of our daily podcast
Watch the full programme: this Sunday's guests
Readers' letters and comments
""".strip().splitlines()
