#nullable enable
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;
using Newtonsoft.Json.Linq;

namespace Runebus
{
    /// <summary>The gateway's HTTP side, and the login that both sides use.</summary>
    internal sealed class Api
    {
        private const string Tokens = "/v1/tokens";
        private static readonly Regex SafeToRepeat = new("^/v1/(tokens|logins/oidc|account/links)$|/(commands|forks)$");

        public readonly string Url;
        private readonly EventLoop loop;
        private readonly ITransport transport;
        private readonly double timeout;
        private readonly Action<Login?>? onLogin;
        // Who waits for the refresh that is under way, and for which login.
        private (string RefreshToken, List<Action<RunebusException?>> Waiting)? refreshing;

        public Api(string url, EventLoop loop, ITransport transport, double timeout, Action<Login?>? onLogin)
        {
            (Url, this.loop, this.transport, this.timeout, this.onLogin) = (GatewayUrl(url), loop, transport, timeout, onLogin);
        }

        public Login? Login { get; set; }

        public string? Token { get; set; }

        public void Keep(Login? login)
        {
            (Login, Token) = (login, login?.Token);
            loop.CallBack(() => onLogin?.Invoke(login));
        }

        /// <summary>Forget the login, and give it to an Api that tells nobody of its changes.</summary>
        public Api Leave()
        {
            var leaving = new Api(Url, loop, transport, timeout, null) { Login = Login, Token = Token };
            Keep(null);
            return leaving;
        }

        /// <summary>`then` gets the error, if there was one.</summary>
        public void Refresh(Action<RunebusException?> then)
        {
            if (Login?.RefreshToken is not string refreshToken)
            {
                then(new RunebusException("unauthenticated", "log in first"));
                return;
            }
            if (refreshing?.RefreshToken == refreshToken)
            {
                refreshing.Value.Waiting.Add(then);
                return;
            }
            var waiting = new List<Action<RunebusException?>> { then };
            refreshing = (refreshToken, waiting);

            void End(Login? login, RunebusException? error)
            {
                if (refreshing?.Waiting == waiting) refreshing = null;
                // Somebody else may have logged in by now.
                var isCurrent = Login?.RefreshToken == refreshToken;
                if (isCurrent && (error is null || error.Code == "unauthenticated")) Keep(login);
                foreach (var each in waiting) each(error);
            }

            var body = new JObject { ["refresh_token"] = refreshToken };
            Request("POST", Tokens, body, null, answer => End(Login.FromJson(answer), null), error => End(null, error));
        }

        /// <summary>What is safe to repeat is repeated until the timeout, while the gateway is away or busy.</summary>
        /// <returns>What abandons it.</returns>
        public Action Request(
            string method, string path, JToken? body, JObject? query, Action<JToken> onAnswer, Action<RunebusException> onError)
        {
            var url = new Uri(Url + path + QueryText(query, path.Contains("?") ? "&" : "?"));
            var text = body is null ? null : JsonText.Write(body);
            var isSafe = method is "GET" or "DELETE" || SafeToRepeat.IsMatch(path);
            var mayRefresh = Login != null && path != Tokens;
            var (deadline, failures, isAbandoned) = (loop.Clock() + timeout, 0, false);
            Action? stop = null;

            void Try()
            {
                var began = loop.Clock();
                stop = Once(method, url, text, onAnswer, error =>
                {
                    // No try lasts this long unless the game was paused, and that time doesn't count.
                    if (loop.Clock() - began > 2 * timeout) deadline = loop.Clock() + timeout;
                    var wait = error.Code == "unreachable" ? loop.Backoff(failures++) : error.RetryAfter;
                    if (error.IsStaleToken && mayRefresh)
                    {
                        mayRefresh = false;
                        Refresh(failure =>
                        {
                            if (isAbandoned) return;
                            if (failure is null) Try();
                            else onError(failure);
                        });
                    }
                    else if (isSafe && wait is double seconds && loop.Clock() + seconds < deadline) stop = loop.Later(seconds, Try).Dispose;
                    else onError(error);
                });
            }

            Try();
            return () =>
            {
                isAbandoned = true;
                stop?.Invoke();
            };
        }

        private Action Once(string method, Uri url, string? body, Action<JToken> onAnswer, Action<RunebusException> onError)
        {
            var hasEnded = false;
            IDisposable? request = null, alarm = null;

            void Stop()
            {
                if (hasEnded) return;
                hasEnded = true;
                alarm?.Dispose();
                request?.Dispose();
            }

            void End(int status, string text)
            {
                if (hasEnded) return;
                Stop();
                var answer = JsonText.TryParse(status == 204 || method == "HEAD" ? "null" : text);
                if (status is >= 200 and < 300 && answer != null) onAnswer(answer);
                else if (JsonText.StringAt(answer, "type") == "problem") onError(new RunebusException(Problem.FromJson(answer!)));
                else
                {
                    var cause = status == 0 ? text : $"something else answered, with status {status}";
                    onError(new RunebusException("unreachable", $"can't reach the gateway at {Url}: {cause}"));
                }
            }

            request = transport.Request(method, url, Token, body, (status, text) => loop.Post(() => End(status, text)));
            alarm = loop.Later(timeout, () => End(0, "no answer came in time"));
            return Stop;
        }

        private static string QueryText(JObject? query, string start)
        {
            var pairs = (
                from field in (query ?? new JObject()).Properties()
                from item in field.Value is JArray items ? items.ToArray() : new[] { field.Value }
                where item is not JValue { Value: null }
                let text = item.Type == JTokenType.String ? (string)item! : JsonText.Write(item)
                select $"{Uri.EscapeDataString(field.Name)}={Uri.EscapeDataString(text)}").ToList();
            return pairs.Count == 0 ? "" : start + string.Join("&", pairs);
        }

        /// <summary>One spelling of a gateway's URL, which may have been copied from the address bar.</summary>
        private static string GatewayUrl(string text)
        {
            if (!Uri.TryCreate(text.Trim(), UriKind.Absolute, out var url) || url.Scheme is not ("http" or "https"))
                throw new ArgumentException($"a gateway's URL is like http://127.0.0.1:8470, not {text}");
            var path = Regex.Replace(url.AbsolutePath, @"/*(/index\.html)?$", "");
            // A page's address always has a fragment. Without one, /console may be a proxy's path for the gateway.
            return $"{url.Scheme}://{url.Authority}{(url.Fragment.Length > 1 ? Regex.Replace(path, "/console$", "") : path)}";
        }
    }
}
