"""The signals that weights of format 1 read, in order. Such weights hold no names. Never change this file."""

_ANY_PLACE = """
    visitors fame fame_this_year fame_this_quarter fame_lately fame_as_first_stop importance rating raters onward_km
    inward_km quick_onward quick_inward visits_per_visitor age_days idle_days places_around located unvisited
    expected_fame fame_around category_fame category_loyalty repeats distance_km distance_rank previous_km base_km
    nearest_known_km on_street in_quarter moves move_chance moves_back recent_moves with_last with_trip like_last
    like_history like_best shared_visitors category_visits category_places category_at_hour category_after
    own_category_after same_category category_on_trip theme_liked theme_written theme_of_last theme_best hour_lift
    weekday_lift later_lift visitors_at_hour month_lift
"""
_OWN = """
    visits days visits_3d visits_14d visits_60d visits_of_late days_since steps_since known_days on_trip on_day
    is_last on_like_trips at_hour about_hour at_hour_of_late on_weekday at_weekday_hour after_like_hour later_in_day
    after_like_day after_like_gap after_last after_last_of_late after_last_two after_last_at_hour after_last_like_gap
    soon_after_last before_last after_category after_nearby best_match best_timed_match after_last_hour_now day_start
    at_minute mid_trip twice_a_day like_wait like_steps like_lag
"""
_REQUEST = """
    history known_places new_of_late trip_steps trip_days previous_gap_days timed clocked gap_days hour_sine
    hour_cosine weekend next_day last_sine last_cosine last_weekend last_visits last_onward last_onward_new last_fame
    last_loyalty last_repeats last_rating mean_fame last_onward_km last_quick_onward last_places_around placed moved
    last_step_km usual_step_km
"""
_OPINION = """
    rating visitors surprise_of_late surprise_of_years surprise_of_regulars raters_generosity disagreement
    share_of_fives tone_gap recency category_rating generosity generosity_of_late generosity_that_day
    generosity_that_year own_spread own_fives own_fours own_lows usual_rating usual_visitors rating_days has_rated
    ratings_given ratings_that_day last_stars last_surprise last_was_five share_written own_tone_gap surprise_here
    surprise_in_category surprise_at_like_rated rated_here rated_in_category rated_alike surprise_by_rating
"""
_ROUTE = "visitors passers together adjacent between next_chance distance detour density importance taste known"

SIGNALS = {
    "candidate": (_ANY_PLACE + _OWN).split(),
    "any_place": _ANY_PLACE.split(),
    "request": _REQUEST.split(),
    "opinion": _OPINION.split(),
    "route": _ROUTE.split(),
}
