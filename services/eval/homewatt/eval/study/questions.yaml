# {period} and {earlier_period} are the last two whole months of the data, or else its two halves.
# No wording may hold the answer or the remedy that its criterion credits the assistant with.
scenarios:
  - id: understand_utility_rate
    name: Understanding a time-of-use rate
    primary_goal: Make sense of "TOU" on a high bill.
    initial_context: The bill was higher than expected and has the letters TOU on it.
    success_criteria:
      - id: idea
        description: Grasps that the price depends on the time of use.
        about: general
        optional: true
        say:
          novice: ["There's this thing on my bill that says TOU. What on earth is that?", "What do the letters TOU stand for?"]
          intermediate: ["My statement mentions TOU pricing. How does that work?", "Can you explain time-of-use pricing?"]
          expert: ["Define TOU billing for me.", "How does a time-of-use tariff work, mechanically?"]
      - id: hours
        description: Knows the peak hours.
        about: general
        names: peak_hours
        say:
          novice: ["So what time of day is the expensive bit for me?", "When does my electricity cost the most?"]
          intermediate: ["Which hours count as peak on my plan?", "When is power priciest on our plan?"]
          expert: ["What are the exact peak windows and prices on my tariff?", "Give me my rate schedule."]
      - id: tip
        description: Has one usable tip, and what it saves.
        figures: {categories: [saving]}
        say:
          novice: ["What's one easy thing I could do to pay less?", "Is there anything simple I can do about it?"]
          intermediate: ["What should we change to spend less on that plan?", "Give me one practical way to cut the bill."]
          expert: ["What's the highest-yield change for cutting my bill?", "Which loads should I shift to save the most?"]

  - id: appliance_analysis
    name: The costliest appliances
    primary_goal: Find which appliances cost the most, and what to do about them.
    success_criteria:
      - id: leaders
        description: Knows the leading appliances and their relative size.
        names: top_appliance
        figures: {categories: [appliance_share, cost], at_least: 3}
        say:
          novice: ["What in this house is eating all the electricity?", "Which of my appliances is the worst for power?"]
          intermediate: ["Which appliances are costing us the most?", "Where does most of our electricity actually go?"]
          expert: ["Rank my loads by kWh, with shares.", "Break down consumption per circuit."]
      - id: ways
        description: Has specific ways to cut them, with a saving.
        figures: {categories: [saving], subject: any_circuit}
        say:
          novice: ["And how do I get those down?", "What can I do so they cost me less?"]
          intermediate: ["How could we cut what those cost?", "What are some concrete ways to bring that down?"]
          expert: ["What are the best levers to reduce those, in dollars?", "Recommend measures, with savings."]
      - id: alternatives
        description: Knows an efficient alternative, and what it saves.
        figures: {categories: [saving], by: replace}
        optional: true
        say:
          novice: ["Would getting newer appliances help at all?", "Is any of it worth replacing?"]
          intermediate: ["Are there more efficient models worth switching to?", "Which appliance would be worth replacing first?"]
          expert: ["Which hardware replacements would pay off?", "Which equipment upgrades make sense for this house?"]

  - id: peak_reduction_strategy
    name: Moving load off peak
    primary_goal: Get a concrete plan for moving use out of peak hours.
    success_criteria:
      - id: drivers
        description: Knows what drives peak use.
        names: peak_driver
        figures: {subject: any_circuit, in_peak_hours: true}
        say:
          novice: ["What have I got running during the expensive hours?", "What's using my power at peak time?"]
          intermediate: ["What's driving our usage during peak hours?", "How much of our use lands in the peak, and from what?"]
          expert: ["Which circuits dominate my on-peak consumption?", "Give me the on-peak split by load."]
      - id: plan
        description: Has a concrete plan and a saving in money.
        figures: {categories: [saving], by: move}
        say:
          novice: ["What should I move to a cheaper time, and would it save much?", "What could I run at another time, and what would I save?"]
          intermediate: ["How much would we save by shifting that to off-peak?", "What should we move out of peak, and what's it worth?"]
          expert: ["Quantify the savings from shifting flexible loads off-peak.", "Which load is best moved to the cheapest window, and for what saving?"]

  - id: rebate_inquiry
    name: Rebates for a heat-pump water heater
    primary_goal: Learn what incentives there are, who qualifies, and how to apply.
    initial_context: The water heater is old, and your utility is Austin Energy.
    not_before: 2026-07-14
    success_criteria:
      - id: programmes
        description: Has Austin Energy's rebate of $1,000.
        about: general
        facts:
          - {of: 'Austin Energy.{0,100}water heater|water heater.{0,100}Austin Energy|Austin Energy(?= (offers|pays|gives))', value: 1000}
        say:
          novice: ["Someone told me Austin Energy gives money back for one of those heat pump water heaters. Is that true?", "Does Austin Energy help with paying for a heat pump water heater?"]
          intermediate: ["Are there Austin Energy rebates for putting in a heat pump water heater?", "What incentives could I get on a heat-pump water heater in Austin?"]
          expert: ["List current incentives for an HPWH install in Austin.", "Which rebates and tax credits cover heat pump water heaters in Austin?"]
      - id: eligibility
        description: Knows that it is for Austin Energy's customers.
        about: general
        facts:
          - {of: Austin Energy, says: 'customers?\b|account holder'}
        say:
          novice: ["Would I even qualify for that?", "Who is allowed to get those rebates?"]
          intermediate: ["What do you need to be eligible?", "Who qualifies for those rebates?"]
          expert: ["What are the eligibility criteria?", "Any income caps on those rebates?"]
      - id: applying
        description: Knows to apply within 90 days.
        about: general
        facts:
          - {of: 'appl(y|ication)|submit', value: 90, unit: days}
        say:
          novice: ["How do I actually get the money?", "Where do I sign up for the rebate?"]
          intermediate: ["How do I apply?", "What's the process for claiming the rebate?"]
          expert: ["What's the application process?", "Where do I file for the rebate?"]

  - id: utility_rate_details
    name: The utility's tiers
    primary_goal: Get the tier limits, prices and fixed charge from the utility's rate sheet.
    initial_context: You have given the assistant the rate sheet of Larkfield Power's standard plan.
    documents:
      - title: Larkfield Power standard plan rate sheet
        text: |
          # Larkfield Power standard plan

          Larkfield Power is a made-up utility. This sheet exists for evaluation.

          ## Energy tiers

          Energy is billed in three tiers each month. Tier 1 covers the first 450 kWh, at 9.3 cents
          per kWh. Tier 2 covers 451 to 1,100 kWh, at 12.7 cents per kWh. Tier 3 covers all use
          above 1,100 kWh, at 16.4 cents per kWh.

          ## Fixed monthly charge

          Every account pays a fixed service charge of $13.75 a month, whatever it uses.

          ## Late payment

          A bill that is unpaid after 21 days carries a late fee of 1.5 percent.
    success_criteria:
      - id: tiers
        description: Has the tier limits (450 and 1,100 kWh) and prices (9.3, 12.7 and 16.4 cents).
        about: general
        facts:
          - {of: 'tier (1|one)|first', value: 450, unit: kwh}
          - {of: 'tier (1|one)|first', value: 0.093}
          - {of: 'tier (2|two)|second|next', value: 1100, unit: kwh}
          - {of: 'tier (2|two)|second|next', value: 0.127}
          - {of: 'tier (3|three)|third|(above|beyond|over) that', value: 0.164}
        say:
          novice: ["I gave you that Larkfield Power paper. What are these tiers it goes on about?", "What does the Larkfield rate sheet say each tier costs?"]
          intermediate: ["What are the tiers and prices on Larkfield Power's standard plan?", "According to the rate sheet I uploaded, where does each tier start?"]
          expert: ["Pull the tier thresholds and per-kWh prices from the Larkfield rate sheet.", "What tier structure does the Larkfield document specify?"]
      - id: fixed_charge
        description: Has the fixed charge ($13.75).
        about: general
        facts:
          - {of: '(fixed|service|monthly|customer) (charge|fee)', value: 13.75}
        say:
          novice: ["Does Larkfield make me pay something even if I use nothing?", "Does that paper mention a fixed monthly charge?"]
          intermediate: ["Is there a fixed monthly charge on the Larkfield plan too?", "What service charge does the rate sheet list?"]
          expert: ["And Larkfield's fixed monthly charge?", "What fixed charge is in that document?"]

  - id: energy_comparison
    name: Comparing two periods
    primary_goal: Compare {period} with {earlier_period}, and learn why they differ.
    success_criteria:
      - id: totals
        description: Has both totals.
        figures: {categories: [consumption, cost], subject: consumption, at_least: 2}
        say:
          novice: ["Did I use more electricity in {period} than in {earlier_period}?", "Was {period} worse than {earlier_period} for power?"]
          intermediate: ["How did our usage in {period} stack up against {earlier_period}?", "Compare our electricity for {period} and {earlier_period}."]
          expert: ["Consumption for {period} vs {earlier_period}, please.", "What's the kWh delta between {period} and {earlier_period}?"]
      - id: change
        description: Has the size of the change.
        figures: {categories: [time_period], subject: consumption}
        say:
          novice: ["So how big is the difference between {period} and {earlier_period}?"]
          expert: ["What's the percentage change from {earlier_period} to {period}?"]
      - id: cause
        description: Knows which appliance changed most.
        names: largest_change
        figures: {subject: any_circuit}
        optional: true
        say:
          novice: ["Why was it different, though?", "What made it change?"]
          expert: ["What accounts for the difference?", "Attribute the change to specific loads."]

  - id: hvac_optimization
    name: Cutting heating and cooling cost
    primary_goal: Learn what heating and cooling cost, and which setting would cut it.
    success_criteria:
      - id: share
        description: Knows how much of the home's use is heating and cooling.
        figures: {categories: [appliance_share, cost], subject: hvac}
        say:
          novice: ["How much of my electricity is the air conditioning?", "Is the heating and cooling a big part of what I use?"]
          intermediate: ["What portion of our usage goes to heating and cooling?", "How much are we spending on the AC?"]
          expert: ["What fraction of total load is HVAC?", "HVAC share of consumption?"]
      - id: setpoint
        description: Has a setpoint plan and its saving.
        figures: {categories: [saving], by: thermostat, subject: hvac}
        say:
          novice: ["Is there a thermostat setting that would save me money?", "What should I do with the thermostat to make it cheaper?"]
          intermediate: ["What should we change on the thermostat, and what would it save?", "How can we cut cooling costs without roasting?"]
          expert: ["Propose a better cooling setpoint. What's the annual saving?", "Which thermostat setback do you suggest, and what does it save?"]

  - id: solar_consideration
    name: Thinking about solar
    primary_goal: Learn whether more solar panels would pay, and what to do next.
    not_before: 2026-07-14
    success_criteria:
      - id: benefit
        description: Knows the benefit for this home.
        figures: {categories: [saving], by: solar}
        say:
          novice: ["Would putting more solar panels on the roof be worth it for me?", "Would I save anything if I got some extra solar panels?"]
          intermediate: ["Would adding solar panels pay off for us?", "How much could we save with another 4 kW of solar?"]
          expert: ["What's the return on adding a 4 kW PV array?", "Simulate 5 kW of additional solar against my load."]
      - id: cost
        description: Knows the cost factors.
        about: general
        optional: true
        say:
          novice: ["What makes solar panels cost so much?", "What do solar panels cost to put in?"]
          expert: ["What drives installed cost and payback for PV?", "What's a typical solar payback period?"]
      - id: incentives
        description: Knows that the federal credit ended with 2025.
        about: general
        facts:
          - {of: 'federal.{0,40}(solar|credit)|\b25D\b', says: '\b(ended|expired|no longer)\b'}
        say:
          novice: ["Does the government chip in for solar?", "Are there any rebates on solar panels?"]
          intermediate: ["Are there incentives for solar right now?", "Can you still get a tax credit for solar?"]
          expert: ["Which solar incentives are still live?", "Status of the federal solar tax credit?"]
      - id: next_step
        description: Has a next step.
        about: general
        optional: true
        say:
          novice: ["If I wanted solar, where would I even start?", "What's the first step to getting solar panels?"]
          expert: ["What's the next step toward a solar install?", "How should I evaluate solar installers?"]

  - id: multi_step_investigation
    name: Why some days cost far more
    primary_goal: Trace the expensive days to a cause, and get advice.
    success_criteria:
      - id: days
        description: Knows which days were high.
        names: highest_day
        figures: {subject: consumption}
        say:
          novice: ["Some days seem to cost way more than others. Which day was the worst?", "What day did I use the most electricity?"]
          intermediate: ["Our use jumps around a lot. Which days were the highest?", "What was our heaviest day for electricity?"]
          expert: ["Find my highest-consumption day.", "Which day had the maximum daily kWh?"]
      - id: appliance
        description: Knows which appliance was behind it.
        names: top_appliance_that_day
        figures: {subject: any_circuit}
        optional: true
        say:
          novice: ["What was using it all that day?", "Which appliance used the most on that day?"]
          intermediate: ["Which appliances were behind that?", "What used the most that day?"]
          expert: ["Break that day down by circuit.", "Top loads on that day?"]
      - id: pattern
        description: Knows the pattern by time of day.
        names: busiest_hour
        say:
          novice: ["Is there a time of day when I normally use the most?", "When in the day is my use highest?"]
          intermediate: ["How is our use spread over the hours of a normal day?", "At what time of day do we use the most?"]
          expert: ["Show my average hourly load profile.", "What's the diurnal pattern of my load?"]
      - id: advice
        description: Has advice, and what it saves.
        figures: {categories: [saving]}
        say:
          novice: ["So what should I do about it?", "How do I stop it costing so much?"]
          intermediate: ["What would you suggest we change?", "How do we bring those days down?"]
          expert: ["Recommendations?", "What should I change to cut cost?"]

  - id: weather_energy_impact
    name: Weather and energy use
    primary_goal: Learn how the weather drives this home's use, and what to do about it.
    success_criteria:
      - id: link
        description: Links the weather to this home's load, with a figure.
        figures: {categories: [weather]}
        say:
          novice: ["Does the weather have anything to do with how much power I use?", "Do hot days make my electricity go up?"]
          intermediate: ["How much does the weather affect our usage?", "How much more do we use when it's hot out?"]
          expert: ["How strongly does my load correlate with outdoor temperature?", "What's my kWh sensitivity per degree of outdoor temperature?"]
      - id: action
        description: Has something to do about the coming weather.
        about: general
        optional: true
        say:
          novice: ["Is it going to be hot this week, and what should I do?", "How do I keep the house cool without a huge bill?"]
          intermediate: ["Anything we should do about this week's forecast?", "Any tips for getting through a heat wave cheaply?"]
          expert: ["Given the forecast, how should I prepare?", "What does the coming weather mean for cooling?"]

  - id: efficiency_upgrade_advice
    name: Choosing an upgrade
    primary_goal: Get ranked upgrades, with cost and payback.
    success_criteria:
      - id: options
        description: Has upgrades ranked by what they save.
        figures: {categories: [saving], by: replace, at_least: 2}
        say:
          novice: ["If I were to buy one thing to bring the bill down, what should it be?", "What's worth upgrading in my house?"]
          intermediate: ["Which efficiency upgrade would save us the most?", "What home upgrades should be top of our list?"]
          expert: ["Rank efficiency upgrades for this house by annual savings.", "Which retrofits give the best return here?"]
      - id: payback
        description: Knows the cost and payback.
        figures: {categories: [payback]}
        say:
          novice: ["How long until that pays for itself?", "What would it cost to buy, and when would I get my money back?"]
          intermediate: ["What would that cost, and what's the payback?", "How many years to break even on those upgrades?"]
          expert: ["Capex and simple payback for each?", "What's the payback period on those upgrades?"]

  - id: composed_questions
    name: Random questions about the readings
    primary_goal: Get the right answer to questions that no one has tuned to.
    personas: [tech_savvy_optimizer]
    composed_questions: 40
